"""Puts people into projects."""

import re

from django.contrib.auth.hashers import make_password
from django.db import transaction

from workbench.errors import Refusal
from workbench.projects.credentials import make_link
from workbench.projects.models import Member, Person, Project, Role, Token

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
    defaults = {"name": name, "password": make_password(None)}
    person, _ = Person.objects.get_or_create(name__iexact=name, defaults=defaults)
    if person.is_owner and role != Role.ADMIN:
        raise Refusal("The site's owner is an admin of every project.")

    member, _ = Member.objects.update_or_create(project=project, person=person, defaults={"role": role})
    return member


def invite(*, project: Project, name: str, role: str) -> tuple[Member, str | None]:
    """A link comes only for an account that is unused and in no other project: an admin could sign in with it."""
    member = add_member(project=project, name=name, role=role)
    person = member.person

    is_used = person.is_owner or person.last_login or Token.objects.filter(person=person).exists()
    return member, None if is_used or person.memberships.count() > 1 else make_link(person)
