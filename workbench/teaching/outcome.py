"""How far the model has come with a query."""

from dataclasses import dataclass

from django.db.models import Count, Q

from labeling.teaching import has_settled
from workbench.annotation.models import Query
from workbench.jobs.models import Job, State
from workbench.teaching.lookup import model_labels
from workbench.teaching.models import ModelLabel
from workbench.teaching.refreshing import is_current, jobs_for, taught_with
from workbench.teaching.rounds import round_of


@dataclass(frozen=True)
class Outcome:
    goal: str
    labels: int = 0
    matches: int = 0
    has_learned: bool = False
    changed: int | None = None
    has_settled: bool = False
    is_current: bool = True
    job: Job | None = None


def outcome_of(query: Query) -> Outcome:
    """As the labels were last brought up to date."""
    if query not in taught_with(query):
        return Outcome(query.goal)

    latest, current = round_of(query.id), is_current(query)
    has_learned = ModelLabel.objects.filter(query=query).exists()
    return Outcome(
        query.goal,
        **model_labels(query).aggregate(labels=Count("id"), matches=Count("id", filter=Q(match=True))),
        has_learned=has_learned,
        changed=latest.changed if has_learned and latest.is_over else None,
        has_settled=latest.is_over and has_settled(changed=latest.changed, matches=latest.matches),
        is_current=current,
        job=None if current else jobs_for(query).exclude(state=State.DONE).order_by("-touched").first(),
    )
