"""Words a user's text the way that the model scores best. docs/methods.md has the measurements.

A prompt's own words favour images that look most like an aerial photo, whatever they show. So a text's vector is
that of its prompt, less most of the vector of the empty prompt.
"""

import re

EMPTY_PROMPT = "an aerial photo"
EMPTY_PROMPT_SHARE = 0.9
USERS_OWN_PROMPT = re.compile(
    r"^(?:an? |the )?(?:(?:satellite|aerial|drone|overhead|remote[ -]sensing) )?"
    r"(?:image|imagery|photo|photograph|picture|view)s? (?:of|showing) "
)


def as_prompt(text: str) -> str:
    """Lower case, since SigLIP 2 was trained so and its tokenizer does not see to it."""
    words = " ".join(text.lower().split())
    return f"{EMPTY_PROMPT} of {USERS_OWN_PROMPT.sub('', words)}"
