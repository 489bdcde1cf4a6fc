"""Puts messages into the reader's language, and keeps them in the database in nobody's."""

import json
from typing import Any

from django.db import models
from django.db.models.query_utils import DeferredAttribute
from django.utils.translation import gettext

from retrieval.wording import Message, cleaned, packed, translated_by, unpacked

PACKED = '{"pattern": '


def translated(words: str) -> Message:
    """Takes a message, or text that was marked with `gettext_noop`."""
    return translated_by(gettext, str(words))


class _InReadersLanguage(DeferredAttribute):
    def __get__(self, instance: Any, cls: Any = None) -> Any:
        return self if instance is None else translated(super().__get__(instance, cls))

    def __set__(self, instance: Any, words: str) -> None:
        vars(instance)[self.field.attname] = words


class MessageField(models.TextField):
    """Reads in the language that is active at that moment. Wrap a user's text in `verbatim`.

    The column holds the pattern and details as JSON, or the bare pattern if it has no details.
    """

    descriptor_class = _InReadersLanguage

    def get_prep_value(self, value: object) -> str:
        # JSON would carry half a surrogate pair, as from a file's name, on to a page that cannot be encoded.
        message = translated_by(str, cleaned(str(value), lambda text: text.encode(errors="replace").decode()))
        return json.dumps(packed(message)) if message.details or message.startswith(PACKED) else message.pattern

    def from_db_value(self, value: str | None, *context: object) -> str | None:
        return unpacked(json.loads(value)) if value and value.startswith(PACKED) else value
