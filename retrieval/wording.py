"""Words for a user that can be put into any language later: when they are shown, and not when they are made."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any


class Message(str):
    """Reads as its text, and keeps the English pattern and the details that the text was made from.

    Cutting or joining it gives plain text, which can no longer be translated. Make it a detail of another.
    """

    __slots__ = ("details", "pattern")

    pattern: str
    details: Mapping[str, str]  # users' text and figures, which are never translated, and other messages

    def __str__(self) -> "Message":
        """So that `str(error)` is still a message."""
        return self


def _(pattern: str, /, **details: object) -> Message:
    """`pattern` has %(name)s for each of the details. `makemessages` finds it by this function's name."""
    return _filled(pattern, pattern, {name: str(detail) for name, detail in details.items()})


def verbatim(text: str) -> Message:
    """A user's text, where a message is expected."""
    return _("%(text)s", text=text)


def about(name: str, words: object) -> Message:
    return _("%(name)s: %(words)s", name=name, words=words)


def listed(parts: Sequence[str]) -> str:
    """With commas between them. Halving keeps a long list from nesting deeply."""
    if len(parts) < 2:
        return parts[0] if parts else ""
    return _("%(first)s, %(rest)s", first=listed(parts[: len(parts) // 2]), rest=listed(parts[len(parts) // 2 :]))


def translated_by(look_up: Callable[[str], str], words: str) -> Message:
    """Plain text is taken for a pattern with no details. The result can be translated again."""
    message = words if isinstance(words, Message) else _(words)
    details = {
        name: translated_by(look_up, detail) if isinstance(detail, Message) else detail
        for name, detail in message.details.items()
    }
    return _filled(look_up(message.pattern), message.pattern, details)


def cleaned(words: str, clean: Callable[[str], str]) -> str:
    """With `clean` applied to all in it that may have come from a user."""
    if not isinstance(words, Message):
        return clean(words)
    return _(words.pattern, **{name: cleaned(detail, clean) for name, detail in words.details.items()})


def packed(value: Any) -> Any:
    """JSON data, with each message in it as its pattern and details."""
    if isinstance(value, Message):
        return {"pattern": value.pattern, "details": packed(value.details)}
    return _each(value, packed)


def unpacked(value: Any, look_up: Callable[[str], str] = str) -> Any:
    """Undoes `packed`, into English unless `look_up` says otherwise. Other text is left alone."""
    if isinstance(value, dict) and value.keys() == {"pattern", "details"}:
        return translated_by(look_up, _(value["pattern"], **unpacked(value["details"])))
    return _each(value, lambda inner: unpacked(inner, look_up))


def _each(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {key: change(inner) for key, inner in value.items()}
    return [change(inner) for inner in value] if isinstance(value, list | tuple) else value


def _filled(wording: str, pattern: str, details: Mapping[str, str]) -> Message:
    message = Message(wording % details if details else wording)
    message.pattern, message.details = pattern, details
    return message
