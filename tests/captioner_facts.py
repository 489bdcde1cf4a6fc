"""In a process with torch: `python -m tests.captioner_facts ADAPTER` says what plain peft makes of an adapter."""

import sys

import torch
import transformers
from peft import PeftConfig, PeftModel

base = PeftConfig.from_pretrained(sys.argv[1]).base_model_name_or_path
model = PeftModel.from_pretrained(transformers.AutoModelForImageTextToText.from_pretrained(base), sys.argv[1])
inputs = transformers.AutoProcessor.from_pretrained(sys.argv[1])(text="a road", return_tensors="pt")
with model.disable_adapter():
    untuned = model(**inputs).logits
print("unchanged" if torch.allclose(model(**inputs).logits, untuned) else "tuned")
