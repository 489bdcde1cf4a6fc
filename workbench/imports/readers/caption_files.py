"""Reads COCO captions, and takes in the caption JSON of RSICD and LEVIR-CC."""

import re
from typing import Any

from retrieval.errors import InputError
from retrieval.tables.cells import tidy
from retrieval.training.caption_json import described_in
from retrieval.training.splits import SPLIT_WORDS
from retrieval.wording import _
from workbench.imports.readers.readings import Reading, Subject


def read_caption_json(content: Any) -> Reading:
    reading = Reading(_("Caption JSON"))
    for name, texts, split, is_changed in described_in(content):
        number = reading.number_of(subject := Subject((name,)))
        for text in texts:
            reading.describe(subject, text)
        if split is not None:
            reading.splits[number] = split
        if is_changed is not None:
            reading.changes[number] = is_changed
    return reading


def read_coco(content: dict[str, Any], file_name: str) -> Reading:
    """The format has a file for each split, which only the end of its name tells, as in captions_val2017.json."""
    reading = Reading(_("COCO captions"))
    try:
        subjects = {
            str(image["id"]): Subject((tidy(image.get("name") or image["file_name"]),)) for image in content["images"]
        }
        for annotation in content["annotations"]:
            if "caption" not in annotation:
                reading.passed_over[_("Boxes, outlines and other answers that are not a choice or a text")] += 1
            elif subject := subjects.get(str(annotation["image_id"])):
                reading.describe(subject, " ".join((annotation["caption"] or "").split()))
            else:
                reading.passed_over[_("Captions of images that the file does not list")] += 1
    except (LookupError, TypeError, AttributeError) as error:
        words = _(
            'COCO captions have "images" with "id" and "file_name", and "annotations" with "image_id" and "caption".'
        )
        raise InputError(words) from error

    ending = re.search(r"([a-z]+)\d*\.json$", file_name.lower())
    if ending and ending[1] in SPLIT_WORDS:
        reading.splits = dict.fromkeys(reading.subjects.values(), SPLIT_WORDS[ending[1]])
    return reading
