"""Checks that each tally carries its latest ruling."""

from collections.abc import Iterator

from django.db.models import OuterRef, Subquery

from workbench.annotation.models import Tally
from workbench.projects.models import Project
from workbench.review.models import Ruling


def faults(project: Project) -> Iterator[str]:
    latest = Ruling.objects.filter(tally=OuterRef("id")).order_by("-id").values("match")[:1]
    tallies = Tally.objects.filter(query__project=project).annotate(latest=Subquery(latest))

    for text, item, carried, ruled in tallies.values_list("query__text", "item_id", "ruling", "latest").iterator():
        if carried != ruled:
            yield f"In the query {text!r}, item {item} does not show its latest ruling."
