"""Who may do what. Every page, image and API route comes through here."""

from typing import cast

from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from retrieval.wording import _
from workbench.errors import Refusal
from workbench.projects.models import ROLE_WORDS, Member, Person, Project, Role


def person_of(request: HttpRequest) -> Person:
    """The middleware, or DRF for the API, has turned everyone else away."""
    return cast(Person, request.user)


def role_of(person: Person, project_id: int) -> Role | None:
    if person.is_owner:
        return Role.ADMIN

    role = Member.objects.filter(project_id=project_id, person=person).values_list("role", flat=True).first()
    return Role(role) if role else None


def require(request: HttpRequest, project_id: int, needed: Role) -> None:
    """An outsider is not told that the project exists."""
    role = role_of(person_of(request), project_id)
    if role is None:
        raise Http404
    if not role.covers(needed):
        words = _(
            "This needs the role of %(needed)s; yours is %(role)s.", needed=ROLE_WORDS[needed], role=ROLE_WORDS[role]
        )
        raise Refusal(words, status=403)


def require_owner(request: HttpRequest) -> None:
    if not person_of(request).is_owner:
        raise Refusal(_("Only the site's owner can do this."), status=403)


def project_for(request: HttpRequest, name: str, needed: Role) -> Project:
    project = get_object_or_404(Project, name__iexact=name)
    require(request, project.id, needed)
    return project


def projects_of(person: Person) -> QuerySet[Project]:
    return Project.objects.all() if person.is_owner else Project.objects.filter(members__person=person)
