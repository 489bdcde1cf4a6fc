"""Gathers the reports' sightings into one proposed query for each thing."""

import json
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from retrieval.thesaurus import Thesaurus
from workbench.projects.access import require
from workbench.projects.models import Role
from workbench.proposals.models import Link, Proposal
from workbench.reports.models import Mention
from workbench.reports.reading import bring_up_to_date
from workbench.search.conditions import MAX_CONTEXTS
from workbench.thesaurus.lookup import thesaurus_of


class Standing(StrEnum):
    WAITING = "waiting"  # new, or accepted before some of its sentences came or changed
    ACCEPTED = "accepted"
    DISMISSED = "dismissed"


@dataclass(frozen=True)
class Proposed:
    rows: list[Proposal]  # several, once the thesaurus has made synonyms of their things. The first speaks for all
    name: str
    mentions: list[Mention]

    @property
    def id(self) -> int:
        return self.rows[0].id

    @property
    def text(self) -> str:
        return self.rows[0].text or self.name

    @property
    def query_id(self) -> int | None:
        return self.rows[0].query_id

    @property
    def standing(self) -> Standing:
        if self.rows[0].dismissed:
            return Standing.DISMISSED
        return Standing.ACCEPTED if self.query_id and not self.pending else Standing.WAITING

    @property
    def used(self) -> list[Mention]:
        return [mention for mention in self.mentions if not mention.dropped]

    @property
    def pending(self) -> list[Mention]:
        """Those that the query does not yet have as they stand."""
        return [one for one in self.mentions if _given(one) != (None if one.dropped else one.conditions)]

    @property
    def other_names(self) -> list[str]:
        return [thing for thing in dict.fromkeys(mention.thing for mention in self.used) if thing != self.text]

    @property
    def report_count(self) -> int:
        return len({mention.sentence.report_id for mention in self.used})

    @property
    def context(self) -> list[dict[str, Any]]:
        """The latest first, and no more than a query takes."""
        distinct = {json.dumps(one.conditions, sort_keys=True): one.conditions for one in self.used if one.conditions}
        return sorted(distinct.values(), key=lambda one: one.get("start", ""), reverse=True)[:MAX_CONTEXTS]


def proposals_of(project_id: int, ids: Collection[int] | None = None) -> list[Proposed]:
    """All of them or those with these ids, the most often seen first."""
    bring_up_to_date(project_id)
    thesaurus = thesaurus_of(project_id)
    seen = Mention.objects.filter(project_id=project_id, seen=True)
    rows = _rows(project_id, thesaurus, dict(seen.order_by("-id").values_list("key", "thing")))
    if ids is not None:
        rows = {key: same for key, same in rows.items() if any(row.id in ids for row in same)}
        seen = seen.filter(key__in=rows)

    mentions = defaultdict(list)
    for mention in seen.prefetch_related("sentence__report").select_related("link", "sentence"):
        mentions[mention.key].append(mention)
    found = (Proposed(same, thesaurus.term_for(same[0].thing), mentions[key]) for key, same in rows.items())
    return sorted((one for one in found if one.mentions), key=lambda one: (-len(one.mentions), one.id))


def proposal_for(request: HttpRequest, proposal_id: int) -> Proposed:
    row = get_object_or_404(Proposal, id=proposal_id)
    require(request, row.project_id, Role.EXPERT)
    for proposed in proposals_of(row.project_id, {row.id}):
        return proposed
    raise Http404


def link_of(mention: Mention) -> Link | None:
    return getattr(mention, "link", None)


def _given(mention: Mention) -> dict[str, Any] | None:
    return link.conditions if (link := link_of(mention)) else None


def _rows(project_id: int, thesaurus: Thesaurus, things: dict[str, str]) -> dict[str, list[Proposal]]:
    """By key. A thing that has no row yet is given one."""
    stored = Proposal.objects.filter(project_id=project_id)
    known = {thesaurus.key_for(thing) for thing in stored.values_list("thing", flat=True)}
    new = [Proposal(project_id=project_id, thing=thing) for key, thing in things.items() if key not in known]
    Proposal.objects.bulk_create(new[::-1], ignore_conflicts=True)

    rows = defaultdict(list)
    for row in sorted(stored, key=lambda row: (not row.query_id, row.dismissed, not row.text, row.id)):
        rows[thesaurus.key_for(row.thing)].append(row)
    return rows
