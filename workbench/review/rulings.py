"""Settles a dispute or corrects a label. One decision may be several rulings, in the queries of a class set."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from workbench.annotation.double_matches import doubt_double_matches
from workbench.annotation.locks import locked
from workbench.annotation.models import Query, Tally
from workbench.annotation.tallies import recount, tallies_of
from workbench.errors import Refusal
from workbench.projects.models import Person
from workbench.review.examples import add_example, remove_example
from workbench.review.models import Flag, GuidelineExample, Ruling


class Ruled(NamedTuple):
    tally: Tally
    ruling: Ruling | None  # None if there was nothing to withdraw


def standing_rulings() -> QuerySet[Ruling]:
    return Ruling.objects.filter(~Exists(Ruling.objects.filter(tally=OuterRef("tally"), id__gt=OuterRef("id"))))


def notes_on(tallies: Iterable[Tally]) -> dict[int, str]:
    """By tally id."""
    ruled = [tally.id for tally in tallies if tally.ruling is not None]
    return dict(standing_rulings().filter(tally__in=ruled).values_list("tally_id", "note"))


def rule(
    *,
    query: Query,
    item: int,
    expert: Person,
    verdict: str,
    note: str | None = None,
    example: bool = False,
    in_all_classes: bool = False,
) -> Ruled:
    """Without a `note`, an answer that stays the same keeps the one it has. Sending it again changes nothing."""
    _check_item(query, item)
    match = verdict == "yes"
    if match and in_all_classes:
        raise Refusal(_("Only a no can hold in all classes."))

    with _deciding(query, item):
        old = _standing(query, item)
        if note is None:
            note = old.note if old and old.match is match else ""

        new = Ruling(expert=expert, match=match, note=note)
        covered = [query, *query.rivals] if match or in_all_classes else [query]
        ruling = old if old and _is_repeated(old, new, covered) else _decide(item, new, covered)

        if old and old.match and not match:
            _release_rivals(query, item, ruling)
        if example:
            add_example(query, ruling.tally, note=note)
    return Ruled(ruling.tally, ruling)


def withdraw(*, query: Query, item: int, expert: Person) -> Ruled:
    """The votes decide again."""
    _check_item(query, item)
    with _deciding(query, item):
        old = _standing(query, item)
        if old is None or old.match is None:
            return Ruled(tallies_of(query, [item])[item], None)
        if _is_brought_by_a_yes(old):
            raise Refusal(_("This no follows from a yes in another class. Change that ruling first."), status=409)

        ruling = Ruling(expert=expert, match=None)
        _record(query, item, ruling)
        if old.match:
            _release_rivals(query, item, ruling)
    return Ruled(ruling.tally, ruling)


def undo(*, ruling: Ruling, expert: Person) -> Tally:
    """Puts back what stood before a decision, in each query that it touched, and opens the flags that it answered."""
    query, item = ruling.tally.query, ruling.tally.item_id
    with _deciding(query, item):
        made = [ruling, *ruling.followers.select_related("tally__query")]
        if ruling.follows_id or standing_rulings().filter(id__in=[one.id for one in made]).count() < len(made):
            raise Refusal(_("This ruling has been changed since, and cannot be undone."), status=409)

        for one in made:
            before = one.tally.rulings.filter(id__lt=one.id).order_by("id").last() or Ruling()
            again = Ruling(expert=expert, match=before.match, note=before.note, follows_id=before.follows_id)
            _record(query if one is ruling else Query.objects.get(id=one.tally.query_id), item, again)
        Flag.objects.filter(answer=ruling).update(answer=None)
        return tallies_of(query, [item])[item]


@contextmanager
def _deciding(query: Query, item: int) -> Iterator[None]:
    with locked(query):
        yield
        if query.class_set_id:
            doubt_double_matches(query, [item])


def _check_item(query: Query, item: int) -> None:
    if not query.project.items.filter(id=item).exists():
        raise Refusal(_("This project has no item %(item)s.") % {"item": item}, status=404)


def _standing(query: Query, item: int) -> Ruling | None:
    return Ruling.objects.filter(tally__query=query, tally__item=item).select_related("follows").order_by("id").last()


def _is_brought_by_a_yes(ruling: Ruling | None) -> bool:
    return bool(ruling and ruling.match is False and ruling.follows and ruling.follows.match)


def _open_flags(queries: Collection[Query], item: int) -> QuerySet[Flag]:
    return Flag.objects.filter(tally__query__in=queries, tally__item=item, answer=None)


def _is_repeated(old: Ruling, new: Ruling, covered: list[Query]) -> bool:
    item = old.tally.item_id
    is_same = (old.expert_id, old.match, old.note, old.follows) == (new.expert_id, new.match, new.note, None)
    rejected = Tally.objects.filter(query__in=covered[1:], item=item, ruling=False)
    is_same &= not Tally.objects.filter(query__in=covered, item=item, challenged__isnull=False).exists()
    return is_same and rejected.count() == len(covered) - 1 and not _open_flags(covered, item).exists()


def _decide(item: int, ruling: Ruling, covered: list[Query]) -> Ruling:
    query, *rivals = covered
    _record(query, item, ruling)
    for rival in rivals:
        old = _standing(rival, item)
        if not old or old.match is not False or old.tally.challenged is not None or _is_brought_by_a_yes(old):
            _record(rival, item, Ruling(expert=ruling.expert, match=False, note=ruling.note, follows=ruling))

    _open_flags(covered, item).update(answer=ruling)
    return ruling


def _release_rivals(query: Query, item: int, ruling: Ruling) -> None:
    """The noes that a yes brought with it have no other ground."""
    for rival in query.rivals:
        if _is_brought_by_a_yes(_standing(rival, item)):
            _record(rival, item, Ruling(expert=ruling.expert, match=None, follows=ruling))


def _record(query: Query, item: int, ruling: Ruling) -> None:
    tally = tallies_of(query, [item])[item]
    has_turned = tally.ruling is not ruling.match
    if has_turned or tally.challenged is not None:
        tally.ruling, tally.challenged = ruling.match, None
        recount(query, [tally])
    if has_turned:
        remove_example(query, item)  # Its note argued for the other answer.
    elif not ruling.follows_id:
        GuidelineExample.objects.filter(tally=tally).update(note=ruling.note)

    if ruling.match is None:
        tally.flags.update(answer=None)

    ruling.tally = tally
    ruling.save()
