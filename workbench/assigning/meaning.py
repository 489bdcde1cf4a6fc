"""Changes what a query means. Its labels are then kept, or rechecked under a query that takes its place."""

from dataclasses import replace
from typing import Any

from django.db import models
from django.utils.translation import gettext, gettext_noop

from retrieval.context.conditions import Conditions
from workbench.annotation.models import Query
from workbench.annotation.queries import EXAMPLE_KINDS, check_sought, seeks, set_guideline, set_sought
from workbench.annotation.queues import renew
from workbench.assigning.controls import changing
from workbench.assigning.rechecking import answered, replace_query, start_recheck
from workbench.errors import Refusal
from workbench.projects.changes import log_change
from workbench.projects.models import Person
from workbench.search.keys import unsaved_key
from workbench.search.models import Key
from workbench.search.sought import Sought, understand


class Labels(models.TextChoices):
    KEEP = "keep"
    RECHECK = "recheck"


class Undecided(Refusal):
    """The query has labels, and nobody has said what becomes of them."""


def change_meaning(
    query: Query, *, author: Person, labels: str | None = None, guideline: str | None = None, **asked: Any
) -> Query:
    """`asked` has those of the text, examples, filters and context that change. Returns the query to go on with."""
    vector_set, text = query.project.vector_set, asked.get("text", query.text)
    sought = _sought(query, asked)
    seeks_another = text != query.text or not seeks(query, sought)

    if labels is None and (seeks_another or guideline not in (None, query.guideline)) and answered(query).exists():
        raise Undecided(gettext("This query has labels. Say whether to keep them or to recheck them."))

    is_recheck = labels == Labels.RECHECK
    if not (seeks_another or is_recheck):
        with changing(query):
            _guide(query, guideline)
        return query

    check_sought(vector_set, sought)
    key = unsaved_key(vector_set, sought)
    with changing(query) as piece:
        if is_recheck:
            query = replace_query(query, piece, author=author, text=text, key=key)
        else:
            _reword(query, text, key)
        set_sought(query, sought)
        _guide(query, guideline)

    if is_recheck:
        start_recheck(query)
    renew(query, None)
    return query


def _guide(query: Query, guideline: str | None) -> None:
    if guideline is not None and guideline != query.guideline:
        set_guideline(query, guideline=guideline)


def _sought(query: Query, asked: dict[str, Any]) -> Sought:
    like, unlike, examples = (asked.get(kind, ids) for kind, ids in zip(EXAMPLE_KINDS, query.key.examples, strict=True))
    filters = Conditions.from_json(asked.get("filters", query.filters))
    text = asked.get("text", query.text)

    if text == query.text and "context" not in asked:  # It is not read again: "last week" would move with the clock.
        read = Sought(query.key.text, context=[Conditions.from_json(conditions) for conditions in query.context])
    else:
        read = understand(query.project.vector_set, text=text, context=asked.get("context", _given_context(query)))
    return replace(read, like=like, unlike=unlike, examples=examples, filters=filters)


def _given_context(query: Query) -> list[Any] | None:
    """None if it was all read from the old text, and so goes with that."""
    read = understand(query.project.vector_set, text=query.text).context
    return None if [conditions.as_json() for conditions in read] == query.context else query.context


def _reword(query: Query, text: str, key: Key) -> None:
    if text == query.text:
        words = gettext_noop("Changed what the query “%(text)s” seeks, and kept its labels.")
    else:
        words = gettext_noop("Changed the query “%(old)s” to “%(text)s”, and kept its labels.")
    log_change(query.project_id, words, old=query.text, text=text)

    # In the old key's row, since a vote that is on its way writes its label under that id.
    key.id = query.key_id
    key.save()
    query.text, query.key = text, key
    query.save(update_fields=["text"])
