"""An export's data card: its manifest, for people to read."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

CARD = "DATACARD.md"
MARKUP = re.compile(r"[\\`*_\[\]<>|#~&!]")
LEFT_OUT = {
    "disputes": "Open disputes",
    "bridging": "Items that would bridge two splits",
    "undecided": "Items with no answer in any column",
    "lost": "Items whose image is gone or has changed",
}
IMAGES = {
    "shown": "as people saw them, in JPEG",
    "chips": "as TIFF, with all bands at full depth",
    "reference": "not copied",
}


def card_of(about: Mapping[str, Any], loading: str) -> bytes:
    sections = (_summary(about, loading), _labels(about), _splits(about), _making(about))
    return "\n\n".join("\n".join(lines) for lines in sections).encode() + b"\n"


def _summary(about: Mapping[str, Any], loading: str) -> Iterator[str]:
    counts, choices = about["counts"], about["choices"]
    yield f"# {_plain(about['project'])}\n"
    yield f"- Format: `{choices['format']}`. Inside this folder, load it with `{loading}`."
    yield f"- {'Pairs' if about['of_pairs'] else 'Images'}: {counts['items']:,}, {IMAGES[choices['images']]}."
    yield f"- Labels: {counts['labels']:,}. Captions: {counts['captions']:,}."
    yield f"- The imagery's licence: {_plain(choices['licence']) or 'not stated. Find out before you share this set'}."
    if about["is_synthetic"]:
        yield "- The imagery is synthetic: a program drew it."
    yield "\n`labels.jsonl` has each label's source, and its image's original path and hash."
    yield "`manifest.json` has the choices that made this export, and each file's SHA-256."


def _labels(about: Mapping[str, Any]) -> Iterator[str]:
    yield "## Labels\n"
    yield "| Query | Class set | Matches | Rejected | Sources | Agreement | Audited precision |"
    yield "|---|---|---|---|---|---|---|"
    for query in about["queries"]:
        sources = ", ".join(f"{source} {count:,}" for source, count in query["sources"].items())
        sources += f" ({query['imported']:,} imported)" if query["imported"] else ""
        names = _plain(query["text"]), _plain(query["class_set"] or "")
        counts = f"{query['matches']:,}", f"{query['rejected']:,}"
        yield f"| {' | '.join((*names, *counts, sources, _agreement(query['agreement']), _audit(query['audit'])))} |"

    yield "\nAgreement is Krippendorff's alpha over the items with two or more votes. Precision has its 95% interval."
    yield "Both are of the whole query, whatever part of it is here."


def _splits(about: Mapping[str, Any]) -> Iterator[str]:
    choices, splits = about["choices"], about["counts"]["splits"]
    yield "## Splits, and what is left out\n"
    if splits:
        yield f"Blocks of ground are drawn as {choices['splits']} with the seed {choices['seed']}."
        yield "At 70/15/15 and 0, a split that an imported file stated stands."
        yield "No ground and no near-duplicate is in two splits.\n"
        yield from (f"- {split.capitalize()}: {count:,}" for split, count in splits.items())
    else:
        yield "It has no splits.\n"
    yield from (f"- {LEFT_OUT[cause]}, left out: {count:,}" for cause, count in about["left_out"].items())


def _making(about: Mapping[str, Any]) -> Iterator[str]:
    models = about["models"]
    yield "## Models\n"
    yield f"- Encoder: {_plain(models['encoder'])}, version {models['encoder_version']}."
    if trained := models["trained"]:
        yield f"- Trained model in use: number {trained['number']}, {trained['method']}."
    if models["has_model_labels"]:
        yield "- Labels with the source `model` are a classifier's over those vectors. Nobody has reviewed them."
    if captioners := models["captioners"]:
        reviewed = "Not all are reviewed" if about["choices"]["model_captions"] else "People have reviewed them"
        yield f"- Captions by {_plain(', '.join(captioners))} are marked in `captions.jsonl`. {reviewed}."
    yield "\nItems that were judged in Terrasift were chosen by search and a learner. They are no random sample."


def _agreement(found: Mapping[str, Any] | None) -> str:
    if not found:
        return "not measured"
    figure = "all alike" if found["alpha"] is None else f"{found['alpha']:.2f}"
    return f"{figure} on {found['items']:,}"


def _audit(found: Mapping[str, Any] | None) -> str:
    if not found:
        return "not audited"
    notes = ", with the model's labels" * found["with_model"] + ", outdated" * found["is_outdated"]
    return f"{found['value']:.1%} ({found['low']:.1%} to {found['high']:.1%}){notes}"


def _plain(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
