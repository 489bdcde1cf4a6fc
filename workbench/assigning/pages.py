from typing import Any
from urllib.parse import quote

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from workbench.annotation.models import Query
from workbench.annotation.progress import with_team_counts
from workbench.annotation.queries import query_for
from workbench.assigning.controls import control
from workbench.assigning.hindrances import fault_of
from workbench.assigning.pieces import Piece, people_in, piece_of, pieces_for
from workbench.assigning.reopening import dismiss_new_images, new_images
from workbench.assigning.serializers import ControlInput
from workbench.inputs import validated
from workbench.projects.access import person_of, project_for, role_of
from workbench.projects.models import Role


def queries(request: HttpRequest, project: str) -> HttpResponse:
    found, person = project_for(request, project, Role.ANNOTATOR), person_of(request)
    is_expert = role_of(person, found.id) != Role.ANNOTATOR
    counted = with_team_counts(found).filter(replaced_by=None).in_bulk() if is_expert else {}

    rows = [_row(piece, counted) for piece in pieces_for(person, found)]
    closed = [row for row in rows if row["piece"].position is None]
    page = {"project": found, "is_expert": is_expert, "rows": rows[: len(rows) - len(closed)], "closed": closed}
    return render(request, "assigning/queries.html", page)


def overview(request: HttpRequest, query: int) -> HttpResponse:
    found = query_for(request, query, Role.EXPERT)
    counted = with_team_counts(found.project).get(id=found.id)

    page = {"project": found.project, "query": found, "counted": counted, "people": people_in(found.project)}
    page |= {"images": found.project.items.filter(retired=False).count()}
    return render(request, "assigning/overview.html", page | _row(piece_of(found), {}))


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


def _row(piece: Piece, counted: dict[int, Query]) -> dict[str, Any]:
    counts = [vars(counted[query]) for query in piece.ids if query in counted]
    return {
        "piece": piece,
        "fault": fault_of(piece),
        "new_images": new_images(piece),
        "seen": max((one["seen"] for one in counts), default=0),
        "matches": sum(one["matches"] for one in counts),
    }
