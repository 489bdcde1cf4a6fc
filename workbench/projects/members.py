"""Puts people into projects, and takes them out."""

import re

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import OuterRef, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_noop

from retrieval.wording import _
from workbench.errors import Refusal
from workbench.projects.access import require
from workbench.projects.changes import log_change
from workbench.projects.credentials import make_link, tokens_of
from workbench.projects.models import ROLE_WORDS, Member, Person, Project, Role, SignInLink

OWNER_NAME = "owner"
NAME = re.compile(r"\w[\w .@+'·-]{0,79}")


def site_owner() -> Person:
    defaults = {"is_owner": True, "password": make_password(None)}
    return Person.objects.get_or_create(name=OWNER_NAME, defaults=defaults)[0]


@transaction.atomic
def add_member(*, project: Project, name: str, role: str) -> Member:
    name = Person.normalize_username(name)
    if not NAME.fullmatch(name):
        raise Refusal(
            _("A person's name starts with a letter or digit, and has up to 80 of those, spaces and . @ + ' - _")
        )

    site_owner()  # The name is kept for the owner, also before the first start.
    defaults = {"name": name, "password": make_password(None), "first_project": project}
    person = Person.objects.get_or_create(name__iexact=name, defaults=defaults)[0]
    member, is_new = Member.objects.get_or_create(project=project, person=person, defaults={"role": role})
    set_role(member, role=role)
    if is_new:
        log_change(project.id, gettext_noop("Added %(name)s as an %(role)s."), name=person.name, role=ROLE_WORDS[role])
    return member


@transaction.atomic
def set_role(member: Member, *, role: str) -> None:
    if member.person.is_owner and role != Role.ADMIN:
        raise Refusal(_("The site's owner is an admin of every project."))
    if role != member.role:
        member.role = role
        member.save(update_fields=["role"])
        pattern = gettext_noop("Made %(name)s an %(role)s.")
        log_change(member.project_id, pattern, name=member.person.name, role=ROLE_WORDS[role])


@transaction.atomic
def remove_member(member: Member) -> None:
    """Their votes stay, and what they hold goes to others when its lease ends."""
    member.delete()
    log_change(member.project_id, gettext_noop("Removed %(name)s from the project."), name=member.person.name)


def may_reset(admin: Person, member: Member) -> bool:
    """Whoever has the link can sign in with it, so it must open nothing that they could not open already."""
    person = member.person
    if person.is_owner or admin.is_owner:
        return not person.is_owner

    ruled = admin.memberships.filter(role=Role.ADMIN).values("project")
    return person.first_project_id == member.project_id and not person.memberships.exclude(project__in=ruled).exists()


@transaction.atomic
def reset_password(member: Member, *, admin: Person) -> str:
    """Ends the password, and with it every session, and the tokens. Returns a sign-in link."""
    if not may_reset(admin, member):
        words = _("%(name)s does not belong to your projects alone. Ask the site's owner.", name=member.person.name)
        raise Refusal(words, status=403)

    had_password = member.person.has_usable_password()
    member.person.set_unusable_password()
    member.person.save(update_fields=["password"])
    tokens_of(member.person).delete()
    log_change(member.project_id, gettext_noop("Reset the password of %(name)s."), name=member.person.name)
    return make_link(member.person) + ("?then=password" if had_password else "")


def members_of(project: Project) -> QuerySet[Member]:
    """But for the owner. `link_made` is when the link that each has yet to open was made."""
    made = SignInLink.objects.filter(person=OuterRef("person")).values("created")[:1]
    members = project.members.filter(person__is_owner=False).select_related("person")
    return members.annotate(link_made=made).order_by("person__name")


def member_for(request: HttpRequest, member_id: int) -> Member:
    member = get_object_or_404(Member.objects.select_related("person", "project"), id=member_id)
    require(request, member.project_id, Role.ADMIN)
    return member


def member_named(project: Project, name: str) -> Member | None:
    return project.members.filter(person__name__iexact=Person.normalize_username(name)).first()


def invite(*, project: Project, name: str, role: str) -> tuple[Member, str | None]:
    """A link comes only for an account that is unused and in no other project: an admin could sign in with it."""
    was_member = member_named(project, name) is not None
    member = add_member(project=project, name=name, role=role)
    person = member.person

    is_used = person.is_owner or person.last_login or tokens_of(person).exists()
    if is_used or person.memberships.count() > 1:
        return member, None

    if was_member:
        log_change(project.id, gettext_noop("Made a sign-in link for %(name)s."), name=person.name)
    return member, make_link(person)
