"""Stores what people write, edit, accept and reject. Nothing that was sent is lost, and nothing counts twice."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import StrEnum

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from workbench.captions.languages import language_after_edit, language_of
from workbench.captions.models import Caption, Loan, ReviewState, Revision
from workbench.catalog.models import Item
from workbench.errors import Refusal
from workbench.projects.access import role_of
from workbench.projects.models import Person, Role

Kind = Revision.Kind


class Outcome(StrEnum):
    SAVED = "saved"
    UNCHANGED = "unchanged"
    CLASHED = "clashed"  # the text is kept beside one that its author had not seen
    OUTDATED = "outdated"  # the caption is no longer the one that was judged


@dataclass(frozen=True)
class Saved:
    outcome: Outcome
    caption: Caption


@dataclass(frozen=True)
class Sent:
    person: Person
    base: int
    digest: str
    text: str = ""
    language: str = ""
    is_changed: bool | None = None


def write(
    *, item: Item, person: Person, text: str, language: str = "", query: int | None = None, key: str = ""
) -> Saved:
    """Starts this person's caption of an item, or edits the one that they started. A late one is kept too."""
    corrected = item.project.queries.filter(id=query).first() if query else None
    if query and not corrected:
        raise Refusal(_("Query %(id)s is not in this project.") % {"id": query}, status=404)

    sent = Sent(person, 0, _digest(person, key, text, language), text, language)
    with locked(item.id):
        Loan.objects.filter(item=item, caption=None).delete()
        caption, is_new = item.captions.get_or_create(
            first_author=person, query=corrected, defaults={"project_id": item.project_id, "author": person}
        )
        if is_new:
            return _record(caption, Kind.WROTE, replace(sent, language=language or language_of(text)))

        own = caption.revisions.filter(author=person).exclude(kind=Kind.CLASHED).latest("number")
        base = caption.revision if caption.review_state == ReviewState.REJECTED else own.number
        return _repeated(caption, sent) or _edit(caption, replace(sent, base=base))


def revise(
    *,
    caption: Caption,
    person: Person,
    action: str,
    base: int,
    text: str = "",
    language: str = "",
    is_changed: bool | None = None,
    key: str = "",
) -> Saved:
    """`base` is the caption's `revision` as this person saw it."""
    if is_changed is not None and caption.is_changed is None:
        raise Refusal(_("Only a model’s caption of a pair says whether it has changed."))

    digest = _digest(person, key, text, language, action, base, is_changed)
    sent = Sent(person, base, digest, text, language, is_changed)
    with locked(caption.item_id):
        caption.refresh_from_db()
        if base > caption.revision:
            raise Refusal(_("This caption has no revision %(number)s.") % {"number": base})
        return _repeated(caption, sent) or ACTIONS[action](caption, sent)


def _edit(caption: Caption, sent: Sent) -> Saved:
    told = language_after_edit(sent.text, earlier_text=caption.text, earlier_language=caption.language)
    is_changed = caption.is_changed if sent.is_changed is None else sent.is_changed
    sent = replace(sent, language=sent.language or told, is_changed=is_changed)

    if sent == _as_it_stands(caption, sent):
        if caption.author_id != sent.person.id and caption.review_state == ReviewState.WAITING:
            return _accept(caption, sent)
        return Saved(Outcome.UNCHANGED, caption)
    if _unseen(caption, sent).filter(kind__in=[Kind.EDITED, Kind.REJECTED]).exists():
        return _record(caption, Kind.CLASHED, sent)
    return _record(caption, Kind.EDITED, sent)


def _accept(caption: Caption, sent: Sent) -> Saved:
    if caption.review_state == ReviewState.ACCEPTED:
        return Saved(Outcome.UNCHANGED, caption)
    if _unseen(caption, sent).exists():
        return Saved(Outcome.OUTDATED, caption)

    if caption.author_id == sent.person.id:
        raise Refusal(_("You wrote this text, so someone else has to accept it."), status=409)
    if caption.review_state == ReviewState.REJECTED and _is_vouched_for(caption, sent.person):
        _require_expert(caption, sent.person)
    return _record(caption, Kind.ACCEPTED, _as_it_stands(caption, sent))


def _reject(caption: Caption, sent: Sent) -> Saved:
    if _is_vouched_for(caption, sent.person):
        _require_expert(caption, sent.person)
    if caption.review_state == ReviewState.REJECTED:
        return Saved(Outcome.UNCHANGED, caption)
    if _unseen(caption, sent).exists():
        return Saved(Outcome.OUTDATED, caption)
    return _record(caption, Kind.REJECTED, _as_it_stands(caption, sent))


ACTIONS = {"edit": _edit, "accept": _accept, "reject": _reject}


def _record(caption: Caption, kind: Kind, sent: Sent) -> Saved:
    caption.revision += 1
    caption.review_state = _state_after(caption, kind, sent.person)
    if kind in (Kind.WROTE, Kind.EDITED):
        caption.text, caption.language, caption.author = sent.text, sent.language, sent.person
        caption.is_changed = sent.is_changed
    caption.save()

    what = {"text": sent.text, "language": sent.language, "base": sent.base, "digest": sent.digest}
    caption.revisions.create(number=caption.revision, kind=kind, author=sent.person, is_changed=sent.is_changed, **what)
    Loan.objects.filter(caption=caption).delete()
    return Saved(Outcome.CLASHED if kind == Kind.CLASHED else Outcome.SAVED, caption)


def _state_after(caption: Caption, kind: Kind, person: Person) -> ReviewState:
    """A new text waits for another reader, unless an expert made it out of someone else's."""
    if kind == Kind.REJECTED or (kind == Kind.CLASHED and caption.review_state == ReviewState.REJECTED):
        return ReviewState.REJECTED

    is_final_edit = kind == Kind.EDITED and caption.first_author_id != person.id and _is_expert(caption, person)
    return ReviewState.ACCEPTED if kind == Kind.ACCEPTED or is_final_edit else ReviewState.WAITING


def _unseen(caption: Caption, sent: Sent) -> QuerySet[Revision]:
    """What others changed after this person had read the caption."""
    return caption.revisions.filter(number__gt=sent.base).exclude(author=sent.person).exclude(kind=Kind.ACCEPTED)


def _repeated(caption: Caption, sent: Sent) -> Saved | None:
    """The first reply may have been lost, so a clash is reported again."""
    earlier = caption.revisions.filter(digest=sent.digest).first()
    if earlier is None:
        return None
    return Saved(Outcome.CLASHED if earlier.kind == Kind.CLASHED else Outcome.UNCHANGED, caption)


def _is_vouched_for(caption: Caption, asking: Person) -> bool:
    """A model's caption is not, until another person has dealt with it, here or where it was imported from."""
    others = caption.revisions.filter(author__isnull=False).exclude(author=asking)
    return not caption.model or bool(caption.source) or others.exists()


def _as_it_stands(caption: Caption, sent: Sent) -> Sent:
    return replace(sent, text=caption.text, language=caption.language, is_changed=caption.is_changed)


def _is_expert(caption: Caption, person: Person) -> bool:
    role = role_of(person, caption.project_id)
    return role is not None and role.covers(Role.EXPERT)


def _require_expert(caption: Caption, person: Person) -> None:
    if not _is_expert(caption, person):
        raise Refusal(_("Only an expert can reject a caption, or accept a rejected one."), status=403)


def _digest(person: Person, *request: object) -> str:
    return hashlib.sha256(json.dumps([person.id, *request]).encode()).hexdigest()


@contextmanager
def locked(item_id: int) -> Iterator[None]:
    """A transaction in which nobody else changes this item's captions."""
    with transaction.atomic():
        Item.objects.select_for_update(no_key=True).get(id=item_id)
        yield
