from typing import Any
from urllib.parse import quote

from django.contrib import messages
from django.db.models import prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext
from django.views.decorators.http import require_http_methods, require_POST

from labeling.sampling import Reason
from workbench.annotation.models import Query
from workbench.annotation.progress import with_team_counts
from workbench.annotation.queries import EXAMPLE_KINDS, query_for
from workbench.assigning.controls import control
from workbench.assigning.hindrances import fault_of
from workbench.assigning.meaning import Undecided, change_meaning
from workbench.assigning.pieces import Piece, people_in, piece_of, pieces_for
from workbench.assigning.rechecking import answered
from workbench.assigning.reopening import dismiss_new_images, new_images
from workbench.assigning.serializers import ControlInput, MeaningInput
from workbench.assigning.starting import Move, advise
from workbench.errors import USER_ERRORS, describe, status_of
from workbench.inputs import validated
from workbench.projects.access import person_of, project_for, role_of
from workbench.projects.models import Role
from workbench.search.terms import terms_of


def queries(request: HttpRequest, project: str) -> HttpResponse:
    found, person = project_for(request, project, Role.ANNOTATOR), person_of(request)
    is_expert = role_of(person, found.id) != Role.ANNOTATOR
    counted = with_team_counts(found).filter(replaced_by=None).in_bulk() if is_expert else {}

    pieces = pieces_for(person, found)
    prefetch_related_objects([piece.first for piece in pieces], "like", "examples")

    rows = [_row(piece, counted) for piece in pieces]
    closed = [row for row in rows if row["piece"].position is None]
    page = {"project": found, "is_expert": is_expert, "rows": rows[: len(rows) - len(closed)], "closed": closed}
    return render(request, "assigning/queries.html", page)


def overview(request: HttpRequest, query: int) -> HttpResponse:
    found = query_for(request, query, Role.EXPERT)
    counted = with_team_counts(found.project).get(id=found.id)
    to_recheck = found.tallies.filter(missing__gt=0, wanted_for=Reason.RECHECK, yes=0, no=0).count()

    page = _row(piece_of(found), {}) | {"counted": counted, "to_recheck": to_recheck}
    page |= {"project": found.project, "query": found, "people": people_in(found.project)}
    return render(request, "assigning/overview.html", page)


@require_POST
def controls(request: HttpRequest, query: int) -> HttpResponse:
    found = query_for(request, query, Role.EXPERT)
    if "dismiss" in request.POST:
        dismiss_new_images(found)
    else:
        people = {"assignees": request.POST.getlist("person")} if "assign" in request.POST else {}
        control(found, **validated(ControlInput, {**request.POST.dict(), **people}))

    # The fragment gives the keyboard's focus back to the button, so that it can be pressed again.
    if button := request.GET.get("list"):
        return redirect(f"{reverse('queries', args=[found.project.name])}#{quote(button)}")
    return redirect("overview", found.id)


def start(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.ANNOTATOR)
    if work := advise(project=found, person=person_of(request)).work:
        return redirect(f"{work.page}?started=1&announce={Move.START}")

    messages.info(request, gettext("There is nothing for you to label now. New images or queries bring more."))
    return redirect("queries", found.name)


@require_http_methods(["GET", "POST"])
def meaning(request: HttpRequest, query: int, then: str = "overview") -> HttpResponse:
    """A mistake, or the question about the labels, is shown beside what was typed."""
    found = query_for(request, query, Role.EXPERT)
    if request.method == "GET":
        return _meaning_form(request, found)

    try:
        changed = change_meaning(found, author=person_of(request), **validated(MeaningInput, _typed(request, found)))
    except Undecided:
        return _meaning_form(request, found)
    except USER_ERRORS as error:
        return _meaning_form(request, found, error)

    messages.success(request, gettext("The query is saved."))
    return redirect(then, changed.id)


def _typed(request: HttpRequest, query: Query) -> dict[str, Any]:
    """The form names the examples and filters to take out."""
    asked: dict[str, Any] = {
        name: request.POST[name] for name in ("text", "guideline", "labels") if name in request.POST
    }
    if "guideline" in asked:  # A browser's line ends would look like an edit.
        is_same = asked["guideline"].splitlines() == query.guideline.splitlines()
        asked["guideline"] = query.guideline if is_same else asked["guideline"]

    dropped = request.POST.getlist("drop")
    for kind, ids in zip(EXAMPLE_KINDS, query.key.examples, strict=True):
        asked[kind] = [one for one in ids if f"{kind}-{one}" not in dropped]

    for words in dropped:
        terms = terms_of(asked.get("filters", query.filters), [])
        asked |= next((term.removal for term in terms if term.words == words), {})
    return asked


def _meaning_form(request: HttpRequest, query: Query, error: Exception | None = None) -> HttpResponse:
    typed = {name: request.POST.get(name, getattr(query, name)) for name in ("text", "guideline")}
    examples = [(f"{kind}-{one.id}", kind, one) for kind in EXAMPLE_KINDS for one in getattr(query, kind).all()]

    page = {"project": query.project, "query": query, "typed": typed, "dropped": request.POST.getlist("drop")}
    page |= {"examples": examples, "filters": terms_of(query.filters, []), "answered": answered(query).count()}
    page |= {"mistake": describe(error) if error else None}
    return render(request, "assigning/meaning.html", page, status=status_of(error) if error else 200)


def _row(piece: Piece, counted: dict[int, Query]) -> dict[str, Any]:
    counts = [vars(counted[query]) for query in piece.ids if query in counted]
    return {
        "piece": piece,
        "fault": fault_of(piece),
        "new_images": new_images(piece),
        "seen": max((one["seen"] for one in counts), default=0),
        "matches": sum(one["matches"] for one in counts),
    }
