from workbench.annotation.models import Query
from workbench.annotation.pools import publish
from workbench.celery import app


@app.task
def score_pool(query_id: int, *, teachers: list[int], leads: list[int]) -> None:
    query = Query.objects.select_related("project__vector_set", "key").get(id=query_id)
    publish(query, teachers=teachers, leads=leads)
