"""How many of the model-labelled sentences in report_sentences.json are read right, with no thesaurus."""

import argparse
import json
import time
from collections import defaultdict
from datetime import date
from pathlib import Path

from retrieval.context.records import Vocabulary
from retrieval.phrases import key_of
from retrieval.reports.periods import Clock
from retrieval.reports.sentences import Reader
from retrieval.thesaurus import Thesaurus


def is_among(thing, others):
    """One name may hold the other, as "leaf rust" holds "rust"."""
    return any(key_of(thing) in key_of(other) or key_of(other) in key_of(thing) for other in others)


def checks(sentence, reading):
    """Pairs of a figure's name and whether this sentence, or one of its things, counts towards it."""
    found = reading.setting.conditions.as_json()
    dates = (found.get("start"), found.get("end")) == (sentence["start"], sentence["end"])
    zones = set(found.get("zones", ())) == set(sentence["zones"])
    yield from (("dates right", dates), ("zones right", zones), ("both right", dates and zones))

    seen, absent = reading.things(seen=True), reading.things(seen=False)
    yield from (("things seen that were found", is_among(thing, seen)) for thing in sentence["seen"])
    yield from (("things found that were seen", is_among(thing, sentence["seen"])) for thing in seen)
    yield from (("absent things that were not proposed", not is_among(thing, seen)) for thing in sentence["absent"])
    yield from (("absent things that were marked absent", is_among(thing, absent)) for thing in sentence["absent"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--misses", action="store_true", help="print each sentence that was misread")
    shows_misses = parser.parse_args().misses

    data = json.loads(Path(__file__).with_name("report_sentences.json").read_text("utf-8"))
    reader = Reader(Vocabulary(tuple(data["zones"]), {"crop": tuple(data["crops"])}), Thesaurus())
    reader.read("The first sentence compiles the patterns.", Clock())

    started = time.process_time()
    readings = [reader.read(one["text"], Clock(date.fromisoformat(one["written"]))) for one in data["sentences"]]
    seconds = time.process_time() - started

    figures = defaultdict(list)
    for sentence, reading in zip(data["sentences"], readings, strict=True):
        results = list(checks(sentence, reading))
        for name, is_right in results:
            figures[name].append(is_right)
        if shows_misses and not all(is_right for _, is_right in results):
            things = reading.things(seen=True), reading.things(seen=False)
            print(f"{sentence}\n    read as {reading.setting.conditions.as_json()}, seen and absent: {things}")

    for name, results in figures.items():
        print(f"{name:40}{sum(results):4} of {len(results)}")
    print(f"{1000 * seconds / len(readings):.1f} ms of CPU a sentence")


if __name__ == "__main__":
    main()
