from workbench.annotation.models import Query
from workbench.annotation.pools import publish
from workbench.annotation.setting_aside import SET_ASIDE, set_aside_step
from workbench.jobs.kinds import register
from workbench.jobs.scoring import scoring_task

register(SET_ASIDE, set_aside_step)


@scoring_task
def score_pool(query_id: int, *, teachers: list[int], leads: list[int]) -> None:
    query = Query.objects.select_related("project__vector_set", "key").get(id=query_id)
    publish(query, teachers=teachers, leads=leads)
