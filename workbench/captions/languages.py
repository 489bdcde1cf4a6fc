"""Tells a caption's language from its script, so that nobody has to set it."""

from retrieval.encoders.prompts import HAN, KANA, LATIN_WORD

UNDETERMINED = "und"


def language_of(text: str) -> str:
    """A character counts as a word, so a place name in the other script does not decide."""
    characters, words = len(HAN.findall(text)), len(LATIN_WORD.findall(text.lower()))
    if KANA.search(text) or not (characters or words):
        return UNDETERMINED
    return "zh" if characters >= words else "en"


def language_after_edit(text: str, *, earlier_text: str, earlier_language: str) -> str:
    """A language that someone named holds until the script changes."""
    return earlier_language if language_of(text) == language_of(earlier_text) else language_of(text)
