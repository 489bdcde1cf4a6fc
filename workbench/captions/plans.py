"""What is to be described."""

from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from workbench.annotation.models import Tally
from workbench.captions.models import Caption, Loan, Plan, ReviewState
from workbench.catalog.models import OFFERED, Item
from workbench.errors import Refusal
from workbench.projects.changes import log_change
from workbench.projects.models import Project

ITEM_OFFERED = {f"item__{field}": value for field, value in OFFERED.items()}
CHANGES = {
    Plan.Scope.NOTHING: gettext_noop("Asked for no more captions."),
    Plan.Scope.IMAGERY: gettext_noop("Asked for captions of all imagery."),
    Plan.Scope.MATCHES: gettext_noop("Asked for captions of the matches of “%(text)s”."),
}


def set_plan(project: Project, *, scope: str, query: int | None, guideline: str) -> Plan:
    chosen = None
    if scope == Plan.Scope.MATCHES and not (chosen := project.queries.filter(id=query or 0).first()):
        raise Refusal(_("Choose one of this project's queries."))

    with transaction.atomic():
        plan = Plan.objects.get_or_create(project=project)[0]
        if (plan.scope, plan.query) != (scope, chosen):
            plan.scope, plan.query, plan.reached = scope, chosen, 0
            Loan.objects.filter(project=project, caption=None).delete()
            log_change(project.id, CHANGES[Plan.Scope(scope)], text=chosen.text if chosen else "")
        if plan.guideline != guideline:
            plan.guideline = guideline
            log_change(project.id, gettext_noop("Changed the guideline for captions."))
        plan.save()
    return plan


def undescribed(plan: Plan) -> QuerySet[Any]:
    """Rows whose `subject` is the id of an item that the plan wants, and that has no caption but rejected ones."""
    rows: QuerySet[Any]
    if plan.scope == Plan.Scope.MATCHES:
        rows = Tally.objects.filter(query=plan.current_query, match=True, **ITEM_OFFERED).annotate(subject=F("item"))
    else:
        rows = Item.objects.filter(project_id=plan.project_id, **OFFERED).annotate(subject=F("id"))

    return rows.none() if plan.scope == Plan.Scope.NOTHING else rows.filter(~is_described("subject"))


def is_described(item_field: str) -> Exists:
    return Exists(Caption.objects.filter(item=OuterRef(item_field)).exclude(review_state=ReviewState.REJECTED))
