"""Puts people into projects, and takes them out."""

import re

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from workbench.errors import Refusal
from workbench.projects.access import require
from workbench.projects.changes import log_change
from workbench.projects.credentials import make_link, tokens_of
from workbench.projects.models import Member, Person, Project, Role

OWNER_NAME = "owner"
NAME = re.compile(r"\w[\w .@+'·-]{0,79}")


def site_owner() -> Person:
    defaults = {"is_owner": True, "password": make_password(None)}
    return Person.objects.get_or_create(name=OWNER_NAME, defaults=defaults)[0]


@transaction.atomic
def add_member(*, project: Project, name: str, role: str) -> Member:
    name = Person.normalize_username(name)
    if not NAME.fullmatch(name):
        raise Refusal("A person's name has up to 80 letters, digits, spaces and . @ + ' - _")

    site_owner()  # The name is kept for the owner, also before the first start.
    defaults = {"name": name, "password": make_password(None), "first_project": project}
    person, _ = Person.objects.get_or_create(name__iexact=name, defaults=defaults)
    member, is_new = Member.objects.get_or_create(project=project, person=person, defaults={"role": role})
    set_role(member, role=role)
    if is_new:
        log_change(project.id, f"Added {person.name} as an {role}.")
    return member


@transaction.atomic
def set_role(member: Member, *, role: str) -> None:
    if member.person.is_owner and role != Role.ADMIN:
        raise Refusal("The site's owner is an admin of every project.")
    if role != member.role:
        member.role = role
        member.save(update_fields=["role"])
        log_change(member.project_id, f"Made {member.person.name} an {role}.")


@transaction.atomic
def remove_member(member: Member) -> None:
    """Their votes stay, and what they hold goes to others when its lease ends."""
    member.delete()
    log_change(member.project_id, f"Removed {member.person.name}.")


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
        raise Refusal(f"{member.person.name} does not belong to your projects alone. Ask the site's owner.", status=403)

    member.person.set_unusable_password()
    member.person.save(update_fields=["password"])
    tokens_of(member.person).delete()
    log_change(member.project_id, f"Reset the password of {member.person.name}.")
    return make_link(member.person)


def member_for(request: HttpRequest, member_id: int) -> Member:
    member = get_object_or_404(Member.objects.select_related("person", "project"), id=member_id)
    require(request, member.project_id, Role.ADMIN)
    return member


def invite(*, project: Project, name: str, role: str) -> tuple[Member, str | None]:
    """A link comes only for an account that is unused and in no other project: an admin could sign in with it."""
    member = add_member(project=project, name=name, role=role)
    person = member.person

    is_used = person.is_owner or person.last_login or tokens_of(person).exists()
    return member, None if is_used or person.memberships.count() > 1 else make_link(person)
