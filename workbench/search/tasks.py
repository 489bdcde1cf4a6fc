from dataclasses import asdict
from typing import Any

from retrieval.change.reading import read_change
from retrieval.context.conditions import Conditions
from retrieval.wording import _
from workbench.catalog.archives import INGEST
from workbench.catalog.models import VectorSet
from workbench.jobs.kinds import Queue, follow, register
from workbench.jobs.scoring import scoring_task
from workbench.search.circumstances import check_filters, circumstances_of, unknown_names
from workbench.search.indexing import INDEX, indexing_step, keep_index
from workbench.search.probes import notice_for, probes_of
from workbench.search.ranking import finder_for, rank
from workbench.search.results import best_results
from workbench.search.sought import understand
from workbench.search.trained import check_reranking
from workbench.versions.switching import CATCH_UP
from workbench.wording import translated

BOTH_DATES = _("Both images of a pair must lie within the dates. Try a longer span.")

register(INDEX, indexing_step, Queue.ENCODING)
follow(INGEST, keep_index)
follow(CATCH_UP, keep_index)


@scoring_task
def score(project_id: int, *, top: int, rerank: bool = False, **asked: Any) -> dict[str, Any]:
    """The body of a search reply, in the active language."""
    vector_set = VectorSet.objects.select_related("project").filter(project_id=project_id).first()
    if vector_set is None:
        nothing: dict[str, Any] = {"results": [], "notice": None, "reading": None, "like": [], "context": []}
        return nothing | {
            "look": asked.get("text", ""),
            "filters": Conditions.from_json(asked.get("filters") or {}).as_json(),
        }

    sought = understand(vector_set, **asked)
    probes, results = probes_of(vector_set, sought), []
    if vector_set.size:
        check_filters(vector_set, sought.filters)
        finder = finder_for(vector_set, sought, probes, circumstances_of(vector_set, sought))
        if rerank:
            check_reranking(project_id, finder.text)
        ranked = rank(finder, sought, probes, top + len(sought.unlike), rerank=rerank)
        results = best_results(finder, ranked, top, without=sought.unlike, words=sought.filters.words)

    notices = [notice_for(vector_set, sought.look), *dict.fromkeys(unknown_names(vector_set, sought.context))]
    if vector_set.project.of_pairs and not results and (sought.filters.start or sought.filters.end):
        notices.append(BOTH_DATES)
    return {
        "results": results,
        "notice": " ".join(map(translated, filter(None, notices))) or None,
        "look": sought.look,
        "reading": asdict(read_change(sought.look)) if sought.look and vector_set.project.of_pairs else None,
        "filters": sought.filters.as_json(),
        "like": list(sought.like),
        "context": [conditions.as_json() for conditions in sought.context],
    }
