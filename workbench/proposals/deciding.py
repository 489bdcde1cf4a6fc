"""What people do to a proposal: edit it, accept it or dismiss it."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from django.db import transaction
from django.utils.translation import gettext_noop

from retrieval.wording import _
from workbench.annotation.locks import locked
from workbench.annotation.models import Query
from workbench.annotation.queries import add_context, same_or_new_query
from workbench.errors import Refusal
from workbench.locks import exclusive
from workbench.projects.changes import log_change
from workbench.projects.models import Person, Project
from workbench.proposals.models import Link, Proposal
from workbench.proposals.proposing import Proposed, Standing, link_of, proposals_of
from workbench.reports.models import Mention

EDITABLE = ("start", "end", "zones", "attributes", "ranges")


def edit(proposed: Proposed, *, text: str | None = None, sentences: Sequence[Mapping[str, Any]] = ()) -> None:
    """Each of `sentences` has a mention's `id`, and `conditions`, `dropped` or both."""
    mentions = {mention.id: mention for mention in proposed.mentions}
    with transaction.atomic():
        if text is not None and text != proposed.text:
            _reword(proposed, text)
        changed = 0
        for change in sentences:
            if change["id"] not in mentions:
                raise Refusal(
                    _("Sentence %(id)s is not one of this proposal's. It may have been read again.", id=change["id"])
                )
            changed += _change(mentions[change["id"]], change)
        if changed:
            _log(proposed, gettext_noop("Edited sentences of the proposal “%(text)s”: %(count)s."), count=changed)


def accept(project: Project, author: Person, ids: Collection[int]) -> list[Proposed]:
    """Makes a query of each, or brings its query up to date. The lock keeps a double click from making two."""
    with exclusive(f"proposals-{project.id}"):
        for proposed in _chosen(project, ids):
            query, is_news = proposed.rows[0].query, proposed.standing != Standing.ACCEPTED
            if query is None:
                how: dict[str, Any] = {"guideline": "", "goal": Query.Goal.FIND, "overlap": None}
                how |= {"text": proposed.text, "context": proposed.context or None}
                query = same_or_new_query(project=project, author=author, **how)
            elif proposed.pending:
                _update(query, proposed)
            _link(query, proposed)
            if is_news:
                _log(proposed, gettext_noop("Accepted the proposal “%(text)s”."))
    return proposals_of(project.id, ids)


def dismiss(project: Project, ids: Collection[int]) -> list[Proposed]:
    """Its sentences still count as evidence in search."""
    chosen = _chosen(project, ids)
    with transaction.atomic():
        for proposed in chosen:
            Proposal.objects.filter(id__in=[row.id for row in proposed.rows]).update(dismissed=True)
            if proposed.standing != Standing.DISMISSED:
                _log(proposed, gettext_noop("Dismissed the proposal “%(text)s”."))
    return proposals_of(project.id, ids)


def _chosen(project: Project, ids: Collection[int]) -> list[Proposed]:
    chosen = proposals_of(project.id, ids)
    if unknown := set(ids) - {row.id for proposed in chosen for row in proposed.rows}:
        raise Refusal(_("There is no proposal %(id)s in this project.", id=min(unknown)))
    return chosen


def _reword(proposed: Proposed, text: str) -> None:
    if proposed.query_id:
        raise Refusal(_("%(text)s is a query already, and a query keeps its text.", text=proposed.text))
    _log(proposed, gettext_noop("Reworded the proposal “%(text)s” as “%(new)s”."), new=text)
    proposed.rows[0].text = text
    proposed.rows[0].save(update_fields=["text"])


def _change(mention: Mention, change: Mapping[str, Any]) -> bool:
    """Says whether it changed.

    Only what differs from the reading is kept, so that a table of zones that comes later can still fill the rest.
    """
    before = mention.edits, mention.dropped
    mention.dropped = change.get("dropped", mention.dropped)
    if (conditions := change.get("conditions")) is not None:
        mention.edits = {
            name: conditions.get(name) for name in EDITABLE if conditions.get(name) != mention.read.get(name)
        }
        if mention.edits.keys() & {"start", "end"}:  # or another reading could put the start after the end
            mention.edits |= {name: conditions.get(name) for name in ("start", "end")}
    if has_changed := (mention.edits, mention.dropped) != before:
        Mention.objects.filter(id=mention.id).update(edits=mention.edits, dropped=mention.dropped, kept=True)
    return has_changed


def _log(proposed: Proposed, pattern: str, **details: object) -> None:
    log_change(proposed.rows[0].project_id, pattern, text=proposed.text, **details)


def _update(query: Query, proposed: Proposed) -> None:
    """Takes out what its sentences used to say, and adds what they say now."""
    links = filter(None, map(link_of, proposed.pending))
    context = proposed.context
    outdated = [link.conditions for link in links if link.conditions not in context]
    with locked(query):
        query.refresh_from_db(fields=["context"])
        query.context = [conditions for conditions in query.context if conditions not in outdated]
        query.save(update_fields=["context"])
    add_context(query, context)


def _link(query: Query, proposed: Proposed) -> None:
    links = [Link(mention_id=one.id, query=query, conditions=one.conditions) for one in proposed.used]
    with transaction.atomic():
        Proposal.objects.filter(id=proposed.id).update(query=query, text=proposed.text, dismissed=False)
        Link.objects.filter(query=query, mention__dropped=True).delete()
        Link.objects.bulk_create(
            links, update_conflicts=True, unique_fields=["mention"], update_fields=["query", "conditions"]
        )
        Mention.objects.filter(link__query=query).update(kept=True)
