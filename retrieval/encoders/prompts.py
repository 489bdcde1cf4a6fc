"""Words a user's text the way that the model scores best. docs/methods.md has the measurements.

A prompt's own words favour images that look most like an aerial photo, whatever they show. So a text's vector is
that of its prompt, less most of the vector of the empty prompt.
"""

import re
from typing import NamedTuple

EMPTY_PROMPT = "an aerial photo"
EMPTY_PROMPT_SHARE = 0.9
USERS_OWN_PROMPT = re.compile(
    r"^(?:an? |the )?(?:(?:satellite|aerial|drone|overhead|remote[ -]sensing) )?"
    r"(?:image|imagery|photo|photograph|picture|view)s? (?:of|showing) "
)

# How Chinese captions of aerial photos begin. They do better than a translation of the English prompt.
CHINESE_PROMPTS = ("航拍", "俯瞰", "鸟瞰")
FROM_ABOVE = "(?:卫星|衛星|遥感|遙感|无人机|無人機|航拍|航空|俯视|俯視|俯瞰|鸟瞰|鳥瞰)"
PICTURE = "(?:[图圖]像|影像|[图圖]片|照片)"
AERIAL_PICTURE = f"{FROM_ABOVE}{{1,3}}(?:{PICTURE}|[图圖])"
USERS_OWN_CHINESE_PROMPT = re.compile(
    f"^(?:一[张張幅])?(?:{AERIAL_PICTURE}(?:[中上里裡]?的|[：:，,])|(?:航拍|俯瞰|鸟瞰|鳥瞰)(?!{PICTURE}|[图圖])的?)?"
    f"|(?:的?{AERIAL_PICTURE}|的{PICTURE})[。.]?$"
)
HAN, KANA, LATIN_WORD = re.compile("[\u4e00-\u9fff]"), re.compile("[\u3040-\u30ff]"), re.compile("[a-z]+")


class Prompt(NamedTuple):
    full: str
    empty: str


def prompts_for(text: str) -> list[Prompt]:
    """Lower case, since SigLIP 2 was trained so and its tokenizer does not see to it."""
    words = " ".join(text.lower().split())
    if _is_chinese(words):
        subject = USERS_OWN_CHINESE_PROMPT.sub("", words).strip() or words
        return [Prompt(start + subject, start) for start in CHINESE_PROMPTS]
    return [Prompt(f"{EMPTY_PROMPT} of {USERS_OWN_PROMPT.sub('', words)}", EMPTY_PROMPT)]


def _is_chinese(words: str) -> bool:
    """Not Japanese, nor English that names a place in Chinese. A Chinese word is about two characters."""
    characters = len(HAN.findall(words))
    return characters > 0 and characters >= 2 * len(LATIN_WORD.findall(words)) and not KANA.search(words)
