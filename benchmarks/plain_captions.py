"""A plain loop of `generate`, one pair at a time, with an adapter merged in: `ADAPTER EARLIER_IMAGE...`."""

import sys
import time
from pathlib import Path

import torch
import transformers
from peft import PeftModel
from PIL import Image

from retrieval.captioning.asking import Brief
from retrieval.captioning.sources import find_source, notes_of


def main():
    adapter, paths = sys.argv[1], list(map(Path, sys.argv[2:]))
    base = transformers.AutoModelForImageTextToText.from_pretrained(find_source(adapter).base, dtype=torch.float32)
    model = PeftModel.from_pretrained(base, adapter).merge_and_unload()
    processor, brief = (
        transformers.AutoProcessor.from_pretrained(adapter),
        Brief(notes_of(adapter)["instructions"], True, 0),
    )
    content = [{"type": "text", "text": brief.prompt}, {"type": "image"}, {"type": "image"}]
    prompt = processor.apply_chat_template([{"role": "user", "content": content}], add_generation_prompt=True)

    started = time.perf_counter()
    for path in paths:
        images = [Image.open(path.parents[1] / side / path.name) for side in "AB"]
        model.generate(
            **processor(text=prompt, images=images, return_tensors="pt"), max_new_tokens=128, do_sample=False
        )
    print(f"The plain loop: {len(paths) / (time.perf_counter() - started):.2f} a second")


if __name__ == "__main__":
    main()
