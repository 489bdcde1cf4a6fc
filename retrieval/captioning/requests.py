"""One request to an OpenAI-compatible endpoint, with each saving that this endpoint takes."""

import base64
import hashlib
import os
import re
from contextlib import suppress
from typing import Any, NamedTuple

import openai

from retrieval.captioning.asking import Brief, Pictures
from retrieval.captioning.costs import MOST_TOKENS, Usage
from retrieval.captioning.records import schema_for

TIMEOUT_SECONDS = 120
LONGEST_CAUSE = 300
# Providers have their own words for the same saving. One that refuses a word names it, and is not sent it again.
FOR_CACHING = {"cache_control": {"type": "ephemeral"}, "prompt_cache_breakpoint": {"mode": "explicit"}}
WITHOUT_THINKING = {"enable_thinking": False, "chat_template_kwargs": {"enable_thinking": False}}
EFFORT, EFFORTS = "reasoning_effort", ("none", "minimal", "low")  # Some models must think a little.
MALFORMED = (AttributeError, TypeError, LookupError, ValueError, OverflowError)
OTHER_NAMES = {"json_schema": "response_format"}


class Reply(NamedTuple):
    text: str = ""
    is_cut: bool = False
    tokens: list[tuple[str, float]] = []
    usage: Usage | None = None


class Requests:
    def __init__(self, address: str, model: str, key: str, brief: Brief) -> None:
        self._model, self._key, self._brief, self._refused = model, key, brief, set[str]()
        self._effort = EFFORTS[0]

        for name in [name for name in os.environ if name.startswith("OPENAI_")]:
            os.environ.pop(name, None)  # The client would send another service's secrets to this one.

        self._client = openai.OpenAI(
            base_url=address,
            api_key=key or "none",
            timeout=TIMEOUT_SECONDS,
            max_retries=0,
            http_client=openai.DefaultHttpxClient(follow_redirects=False),  # to a place that nobody chose
        )

    def send(self, pictures: Pictures, *, temperature: float) -> Reply:
        while True:
            marks = {name: value for name, value in FOR_CACHING.items() if name not in self._refused}
            options = {name: value for name, value in self._options(temperature).items() if name not in self._refused}
            try:
                return _read(self._post(pictures, marks, options))
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                complaint = str(error.body).partition("'input'")[0]  # The rest may repeat the whole request.
                words = {OTHER_NAMES.get(word, word) for word in re.findall(r"\w+", complaint)}
                if not (named := words & {*marks, *options} - {"max_completion_tokens"}):
                    raise
                if EFFORT in named and options[EFFORT] != EFFORTS[-1]:
                    self._effort, named = EFFORTS[EFFORTS.index(options[EFFORT]) + 1], named - {EFFORT}
                self._refused |= named

    def cause_of(self, error: openai.APIError) -> str:
        """Some servers repeat the key."""
        body = error.body or error.message
        said = body.get("message", body) if isinstance(body, dict) else body
        text = " ".join(str(said).replace("\0", " ").split())
        return (text.replace(self._key, "…") if self._key else text)[:LONGEST_CAUSE]

    def close(self) -> None:
        self._client.close()

    def _options(self, temperature: float) -> dict[str, Any]:
        schema = {"name": "record", "strict": True, "schema": schema_for(of_pairs=self._brief.of_pairs)}
        return {
            "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens": MOST_TOKENS,
            "response_format": {"type": "json_schema", "json_schema": schema},
            "prompt_cache_key": hashlib.sha256(self._brief.prompt.encode()).hexdigest()[:32],
            **{"temperature": temperature, "logprobs": True, EFFORT: self._effort, **WITHOUT_THINKING},
        }

    def _post(self, pictures: Pictures, marks: dict[str, Any], options: dict[str, Any]) -> Any:
        urls = (f"data:image/jpeg;base64,{base64.b64encode(picture).decode()}" for picture in pictures)
        content: Any = [{"type": "text", "text": self._brief.prompt, **marks}]
        content += [{"type": "image_url", "image_url": {"url": url}} for url in urls]
        messages: Any = [{"role": "user", "content": content}]
        with suppress(ValueError):  # A body that claims to be JSON, and is not.
            return self._client.chat.completions.create(model=self._model, messages=messages, extra_body=options)


def _read(completion: Any) -> Reply:
    """The client checks nothing, so any part may be missing or of another type."""
    reply = Reply()
    with suppress(*MALFORMED):
        usage, details = completion.usage, completion.usage.prompt_tokens_details
        counts = usage.prompt_tokens, getattr(details, "cached_tokens", 0) or 0, usage.completion_tokens
        read, cached, written = (max(0, int(count)) for count in counts)
        # Some leave their thinking out of the answer's tokens, and bill it all the same.
        written = max(written, (usage.total_tokens or 0) - read)
        reply = reply._replace(usage=Usage(read, min(cached, read), written) if read else None)
    with suppress(*MALFORMED):
        choice = completion.choices[0]
        reply = reply._replace(text=str(choice.message.content or ""), is_cut=choice.finish_reason == "length")
        return reply._replace(tokens=[(str(one.token), min(0.0, one.logprob)) for one in choice.logprobs.content])
    return reply
