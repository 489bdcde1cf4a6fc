"""Puts people into projects."""

import re

from django.contrib.auth.hashers import make_password
from django.db import transaction

from workbench.errors import Refusal
from workbench.projects.credentials import make_link
from workbench.projects.models import Member, Person, Project, Role

OWNER_NAME = "owner"
NAME = re.compile(r"\w[\w .@+'·-]{0,79}")


def site_owner() -> Person:
    defaults = {"is_owner": True, "password": make_password(None)}
    return Person.objects.get_or_create(name=OWNER_NAME, defaults=defaults)[0]


@transaction.atomic
def add_member(*, project: Project, name: str, role: str) -> tuple[Member, bool]:
    """Gives the person this role, and says whether their account is new."""
    name = Person.normalize_username(name)
    if not NAME.fullmatch(name):
        raise Refusal("A person's name has up to 80 letters, digits, spaces and . @ + ' - _")

    site_owner()  # The name is kept for the owner, also before the first start.
    defaults = {"name": name, "password": make_password(None)}
    person, is_new = Person.objects.get_or_create(name__iexact=name, defaults=defaults)
    if person.is_owner and role != Role.ADMIN:
        raise Refusal("The site's owner is an admin of every project.")

    member, _ = Member.objects.update_or_create(project=project, person=person, defaults={"role": role})
    return member, is_new


def invite(*, project: Project, name: str, role: str) -> tuple[Member, str | None]:
    """Only a new account comes with a link. One for a known person would let an admin into their other projects."""
    member, is_new = add_member(project=project, name=name, role=role)
    return member, make_link(member.person) if is_new else None
