"""Reads the bare years that bound a change. Anywhere else, such a number is seldom a date."""

import re
from datetime import date

YEAR = r"(?:19|20)\d\d"
FIRST, LAST = rf"(?P<first>{YEAR})年?", rf"(?P<last>{YEAR})年?"
ALONE = r"(?![\d月]|年\d|[-/.]\d)"  # and not the start of a fuller date
FORMS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:\b(?:from|between) |[从在]|(?<![\d./-]))"
        rf"{FIRST} ?(?:to|and|until|[-–~到至和]) ?{LAST}{ALONE}(?:之?间)?",
        rf"\b(?:since|after|from) {FIRST}{ALONE}(?:,? (?:and |but )?(?:before|until) {LAST}{ALONE})?",
        rf"自?(?<!\d){FIRST}(?:以来|以后|之后)",
        rf"\b(?:until|before|by|up to) {LAST}{ALONE}",
        rf"(?<!\d){LAST}(?:以前|之前)",
    )
]


def read_years(text: str) -> tuple[str, date | None, date | None]:
    """The text without them, and the first and last day. A named year counts whole."""
    for form in FORMS:
        if found := form.search(text):
            first, last = (int(year) if (year := found.groupdict().get(end)) else None for end in ("first", "last"))
            if first and last:
                first, last = sorted((first, last))
            rest = " ".join(f"{text[: found.start()]} {text[found.end() :]}".split()).strip(" ,，")
            return rest, date(first, 1, 1) if first else None, date(last, 12, 31) if last else None
    return text, None, None
