"""Sets how much metadata counts in a project's searches, by hand or from its labels."""

from collections.abc import Iterator, Mapping

import numpy as np
from django.utils.translation import gettext_noop

from retrieval.context.weights import Judged, learn_weights
from retrieval.scoring import squash
from retrieval.wording import _
from workbench.annotation.candidates import finder_of
from workbench.annotation.models import Label
from workbench.catalog.models import OFFERED, Item, VectorSet
from workbench.catalog.vector_sets import rows_of
from workbench.errors import Refusal
from workbench.projects.changes import log_change
from workbench.projects.models import Project
from workbench.search.models import Weighting

LEAST_PAIRS = 5
NEWEST_QUERIES = 30
FIRST_LABELS = 5000  # of each query
LEARNED = gettext_noop("Learned the weights, with %(share)s for the metadata.")
SET = gettext_noop("Set the weights, with %(share)s for the metadata.")


def set_weights(project: Project, *, metadata: float, sources: Mapping[str, float], learned_from: int = 0) -> Weighting:
    fields = {"metadata": metadata, "sources": dict(sources), "learned_from": learned_from}
    log_change(project.id, LEARNED if learned_from else SET, share=f"{metadata:g}")
    return Weighting.objects.update_or_create(project=project, defaults=fields)[0]


def learn_from_labels(project: Project) -> Weighting:
    queries = [query for query in _judged(project) if query.worth]
    if sum(query.worth for query in queries) < LEAST_PAIRS:
        raise Refusal(
            _(
                "Learning needs %(least)s matches and %(least)s rejections under queries that have a date, a "
                "place, an attribute or a report. Label some more.",
                least=LEAST_PAIRS,
            )
        )

    weights, labels = learn_weights(queries), sum(len(query.match) for query in queries)
    return set_weights(project, metadata=weights.metadata, sources=weights.sources, learned_from=labels)


def _judged(project: Project) -> Iterator[Judged]:
    for query in project.queries.filter(replaced_by=None).select_related("key").order_by("-id")[:NEWEST_QUERIES]:
        finder = finder_of(query, VectorSet.objects.get(project=project))
        matches = dict(Label.objects.filter(query=query).order_by("id").values_list("item_id", "match")[:FIRST_LABELS])
        row_of = finder.offered(rows_of(finder.vector_set, Item.objects.filter(id__in=matches, **OFFERED)))

        rows = np.array(list(row_of.values()), dtype=np.int64)
        look = squash(finder.standings(rows, finder.index.vectors(rows))[0])
        yield Judged(look, finder.metadata(list(row_of))[0], np.array([matches[item] for item in row_of], dtype=bool))
