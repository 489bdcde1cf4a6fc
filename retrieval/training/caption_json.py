"""Reads captions in the JSON of RSICD and LEVIR-CC."""

from typing import Any, NamedTuple

from retrieval.errors import InputError
from retrieval.tables.cells import tidy
from retrieval.training.splits import SPLIT_WORDS, Split
from retrieval.wording import _

FLAGS = {"0": False, "false": False, "1": True, "true": True, "": None}


class Described(NamedTuple):
    name: str
    texts: list[str]
    split: Split | None
    is_changed: bool | None


def described_in(content: Any) -> list[Described]:
    """`content` is the file's JSON."""
    images = _lowered(content).get("images") if isinstance(content, dict) else content
    if not (isinstance(images, list) and images):
        raise InputError(_('Caption JSON has a list "images", with a "filename" and "sentences" for each.'))
    return [_described(_lowered(image), number) for number, image in enumerate(images, start=1)]


def _described(image: dict[str, Any], number: int) -> Described:
    name, sentences = _text(image.get("filename")), image.get("sentences")
    if not (name and isinstance(sentences, list)):
        raise InputError(_('Image %(number)s has no "filename" or no "sentences".', number=number))

    split, flag = (_text(image.get(key)).lower() for key in ("split", "changeflag"))
    if split and split not in SPLIT_WORDS:
        raise InputError(_("The split of %(name)s is not train, val or test.", name=name[:200]))
    if flag not in FLAGS:
        raise InputError(_("The changeflag of %(name)s is not 0 or 1.", name=name[:200]))

    texts = list(dict.fromkeys(filter(None, map(_sentence, sentences))))
    # Our own exports name their copies anew, and say whose they are.
    name = _text(image.get("name")) or f"{_text(image.get('filepath'))}/{name}".lstrip("/")
    return Described(name, texts, SPLIT_WORDS.get(split), FLAGS[flag])


def _sentence(sentence: Any) -> str:
    fields = {"raw": sentence} if isinstance(sentence, str) else _lowered(sentence)
    tokens = fields["tokens"] if isinstance(fields.get("tokens"), list) else []
    words = " ".join((_text(fields.get("raw")) or " ".join(map(_text, tokens))).split())
    return words.replace(" .", ".").replace(" ,", ",")


def _lowered(fields: Any) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in fields.items()} if isinstance(fields, dict) else {}


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():  # as pandas writes a column with gaps
        value = int(value)
    return tidy(str(value)) if isinstance(value, str | int) else ""
