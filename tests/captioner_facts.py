"""Tries an adapter in a process with torch: `python -m tests.captioner_facts ADAPTER SCRATCH`."""

import json
import sys
from pathlib import Path

import numpy as np
import torch
import transformers
from peft import PeftConfig, PeftModel

from retrieval.captioning.asking import Record
from retrieval.captioning.lessons import Tuning, write_lesson
from retrieval.captioning.local import Speaker
from retrieval.captioning.sources import find_source
from retrieval.captioning.tuning import Tuner
from tests.samples import encoded, noise

PAIRS = [[encoded(noise(seed + side), "JPEG") for side in (0, 9)] for seed in range(3)]
DRAWN = [(0, Record(True, ["a road"])), (1, Record(False, ["a much longer text", "农田"]))]


def changes_plain_peft(adapter, base):
    model = PeftModel.from_pretrained(transformers.AutoModelForImageTextToText.from_pretrained(base), adapter)
    inputs = transformers.AutoProcessor.from_pretrained(adapter)(text="a road", return_tensors="pt")
    with model.disable_adapter():
        untuned = model(**inputs).logits
    return not torch.allclose(model(**inputs).logits, untuned)


def facts(adapter, scratch):
    """Each list has a result with the shortcuts for even prompts, and then without them."""
    base = PeftConfig.from_pretrained(adapter).base_model_name_or_path
    tuning = Tuning(base, 1, "Look.", True, 32, len(PAIRS))
    for number, pictures in enumerate(PAIRS):
        write_lesson(scratch, number, pictures, [])
    speaker, tuner = Speaker(find_source(adapter), tuning.brief, "cpu"), Tuner(tuning, scratch, "cpu")
    list(tuner.seen.fill(np.arange(len(PAIRS))))

    found = {"is_tuned": changes_plain_peft(adapter, base), "records": [], "losses": [], "slopes": []}
    for _ in range(2):
        found["records"].append([text for text, _doubt in speaker.describe(PAIRS)])
        tuner.tuned.zero_grad()
        (loss := tuner.loss(DRAWN)).backward()
        found["losses"].append(loss.item())
        found["slopes"].append(sum(one.grad.norm().item() for one in tuner.tuned.parameters() if one.requires_grad))
        speaker.is_even, tuner._speaker.is_even, tuner.seen = False, False, None
    return found


if __name__ == "__main__":
    print(json.dumps(facts(sys.argv[1], Path(sys.argv[2]))))
