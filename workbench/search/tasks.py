from typing import Any

from workbench.catalog.models import VectorSet
from workbench.celery import app
from workbench.search.probes import notice_for, probes_of
from workbench.search.ranking import rank


@app.task
def score(project_id: int, *, text: str, like: list[int], examples: list[int], top: int) -> dict[str, Any]:
    """The body of a search reply. It takes and returns JSON alone, so any worker can run it."""
    vector_set = VectorSet.objects.select_related("project").filter(project_id=project_id).first()
    if vector_set is None:
        return {"results": [], "notice": None}

    probes = probes_of(vector_set, text=text, like=like, examples=examples)
    return {"results": rank(vector_set, probes, top), "notice": notice_for(vector_set, text)}
