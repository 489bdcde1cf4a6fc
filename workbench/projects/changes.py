"""The log of who changed what. Votes and rulings are not in it: they are records of their own."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse

from retrieval.wording import cleaned, packed
from workbench.projects.models import Change, Person, Project

MOST_CHARACTERS = 500

# So that one line in the function that makes a change serves its page, its API route and its command.
_request: ContextVar[HttpRequest | None] = ContextVar("request", default=None)


class NamesWhoActs:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        outside = _request.set(request)
        try:
            return self.get_response(request)
        finally:
            _request.reset(outside)


@contextmanager
def acting(person: Person) -> Iterator[None]:
    """For a job that makes changes on someone's behalf."""
    request = HttpRequest()
    request.user = person
    with _request.set(request):
        yield


def log_change(project_id: int | None, pattern: str, /, **details: object) -> None:
    """With no project, it is a change to the whole site. Outside a request, a command made it.

    Mark `pattern` with `gettext_noop`, and put users' text in the details. One that is a message is translated too.
    """
    request = _request.get()
    person_id = request.user.pk if request else None
    cut = {name: cleaned(str(detail), lambda text: text[:MOST_CHARACTERS]) for name, detail in details.items()}
    Change.objects.create(project_id=project_id, person_id=person_id, pattern=pattern, details=packed(cut))


def changes_for(person: Person, project: Project) -> QuerySet[Change]:
    which = Q(project=project) | Q(project=None) if person.is_owner else Q(project=project)
    return Change.objects.filter(which).select_related("person")
