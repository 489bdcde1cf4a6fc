"""Words a user's text the way that the model scores best."""

import re

TEMPLATE = "a satellite image of {}"
ALREADY_A_PROMPT = re.compile(r"^(?:[\w-]+ ){0,4}(?:image|imagery|photo|photograph|picture|view) (?:of|showing) ")
CHINESE_JAPANESE_KOREAN = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


def as_prompt(text: str) -> str:
    """Lower case, since SigLIP 2 was trained so and its tokenizer does not see to it. Chinese does best bare."""
    words = " ".join(text.lower().split())
    if CHINESE_JAPANESE_KOREAN.search(words) or ALREADY_A_PROMPT.match(words):
        return words
    return TEMPLATE.format(words)
