"""A search as an address that can be shared, and as the hidden fields of a form."""

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from django.http import QueryDict

from retrieval.wording import _
from workbench.errors import Refusal

LISTS = ("like", "unlike", "examples", "point")
AS_JSON = {"filters": _("filters"), "context": _("context")}


def asked_in(fields: QueryDict) -> dict[str, Any]:
    """What the API would have been sent. An empty field is one that was not filled in."""
    asked: dict[str, Any] = {name: fields.getlist(name) if name in LISTS else fields[name] for name in fields}
    for name in AS_JSON:
        try:
            asked[name] = json.loads(asked[name]) if asked.get(name) else ""
        except ValueError, RecursionError:
            raise Refusal(
                _("The %(part)s in this address cannot be read. It may have been cut short.", part=AS_JSON[name])
            ) from None
    return {name: value for name, value in asked.items() if value != ""}


def as_fields(sought: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """An empty context is kept: it says that the text is not to be read for one."""
    fields = [("text", sought["text"])] if sought.get("text") else []
    fields += [(name, value) for name in LISTS for value in sought.get(name) or ()]
    for name in AS_JSON:
        if sought.get(name) or (name == "context" and sought.get(name) == []):
            fields.append((name, json.dumps(sought[name], ensure_ascii=False, separators=(",", ":"))))
    return fields


def address_of(sought: Mapping[str, Any], **changes: Any) -> str:
    return f"?{urlencode(as_fields({**sought, **changes}))}"
