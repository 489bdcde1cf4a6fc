"""The describe queue: people's captions that wait for a second person, then models', then items that have none.

It takes no lock. A unique constraint gives each subject to one person, and whoever loses a race looks again.
"""

from dataclasses import dataclass

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from workbench.annotation.claims import lease_end
from workbench.captions.models import Loan, Plan, ReviewState, Skip
from workbench.captions.plans import ITEM_OFFERED, is_described, undescribed
from workbench.errors import Refusal
from workbench.projects.models import Person, Project


@dataclass(frozen=True)
class Wanted:
    item_id: int
    caption_id: int | None = None


def claim(*, project: Project, person: Person, count: int) -> list[Loan]:
    """Renews what this person holds, and lends more up to `count`. So asking again gives the same."""
    loans = Loan.objects.filter(project=project)
    own = loans.filter(person=person)
    own.update(lease_ends=lease_end())
    _call_in(loans)

    while (missing := count - own.count()) > 0:
        found = _to_review(project, person, missing) or _to_describe(project, person, missing)
        if not found:
            break
        lent = (Loan(project=project, person=person, lease_ends=lease_end(), **vars(one)) for one in found)
        Loan.objects.bulk_create(lent, ignore_conflicts=True)

    held = own.select_related("item__chip__scene", "caption").prefetch_related("caption__revisions").order_by("id")
    return sorted(held, key=lambda loan: loan.caption is None)


def skip(*, project: Project, person: Person, item: int, caption: int | None) -> None:
    """Leaves a caption, or with none an item, to other people."""
    subjects = project.captions.filter(id=caption, item=item) if caption else project.items.filter(id=item)
    if not subjects.exists():
        raise Refusal(_("This project has no such image or caption."), status=404)

    Skip.objects.bulk_create([Skip(person=person, item_id=item, caption_id=caption)], ignore_conflicts=True)
    Loan.objects.filter(project=project, person=person, item=item, caption=caption).delete()


def _call_in(loans: QuerySet[Loan]) -> None:
    """Ends the loans that have lapsed, whose item is out of use, or whose work was done just as they were made."""
    is_written = Q(is_described("item"), caption=None)
    is_reviewed = Q(caption__review_state__in=[ReviewState.ACCEPTED, ReviewState.REJECTED])
    is_own = Q(caption__author=F("person"))
    loans.filter(Q(lease_ends__lte=timezone.now()) | ~Q(**ITEM_OFFERED) | is_written | is_reviewed | is_own).delete()


def _to_review(project: Project, person: Person, count: int) -> list[Wanted]:
    waiting = project.captions.filter(
        ~Exists(Loan.objects.filter(caption=OuterRef("id"))),
        ~Exists(Skip.objects.filter(caption=OuterRef("id"), person=person)),
        review_state=ReviewState.WAITING,
        **ITEM_OFFERED,
    )
    # Two ranges of the index, and not one "unequal": someone alone would walk over all that they have written.
    rows = waiting.order_by("author", "id").values_list("item", "id")
    found = rows.filter(author__gt=person.id)[:count] or rows.filter(author__lt=person.id)[:count]
    found = found or rows.filter(author=None).order_by("author", "-doubt", "id")[:count]
    return [Wanted(*row) for row in found]


def _to_describe(project: Project, person: Person, count: int) -> list[Wanted]:
    plan = Plan.of(project)
    free = undescribed(plan).filter(
        ~Exists(Loan.objects.filter(item=OuterRef("subject"), caption=None)),
        ~Exists(Skip.objects.filter(item=OuterRef("subject"), caption=None, person=person)),
    )

    # What was skipped, given up or found since is picked up once the end is reached.
    items = free.order_by("subject").values_list("subject", flat=True)
    found = list(items.filter(subject__gt=plan.reached)[:count] or items.filter(subject__lte=plan.reached)[:count])
    if found:
        Plan.objects.filter(id=plan.id).update(reached=found[-1])
    return [Wanted(item) for item in found]
