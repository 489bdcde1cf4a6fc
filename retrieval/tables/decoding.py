"""Turns a text file's bytes into text."""

import charset_normalizer

from retrieval.errors import InputError
from retrieval.wording import _

# What Excel saves: "CSV UTF-8", "Unicode text", and plain CSV on Chinese and on Western Windows.
ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
# Most of a Chinese table is Latin file names and digits, so its language says nothing of its encoding.
NO_LANGUAGE = 1.1


def encoding_of(data: bytes) -> str:
    fits = charset_normalizer.from_bytes(
        data, cp_isolation=ENCODINGS, threshold=10.0, language_threshold=NO_LANGUAGE, preemptive_behaviour=False
    )
    if not fits:
        raise InputError(_("The file is not text in UTF-8, UTF-16 or GB18030. Save it as UTF-8."))
    # Best first, but for UTF-8: its "ë" is also a fine Chinese letter, while little else is valid UTF-8 by chance.
    return min(fits, key=lambda fit: fit.encoding != "utf_8").encoding


def decode(data: bytes) -> tuple[str, tuple[str, ...]]:
    """The text, and a note for the user if its encoding was a guess."""
    encoding = encoding_of(data)
    note = _("The text was read as %(name)s. If its letters look wrong, save the file as UTF-8.", name=encoding.upper())
    return data.decode(encoding).removeprefix("\ufeff"), () if encoding.startswith("utf") else (note,)
