from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from workbench.catalog.status import ingest_status
from workbench.inputs import validated
from workbench.projects.access import project_for
from workbench.projects.models import Role
from workbench.search.probes import add_example
from workbench.search.serializers import MAX_TOP, ExampleInput, SearchInput, SoughtInput
from workbench.search.tasks import score

PAGE = 48


def search(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.EXPERT)
    sought = validated(SoughtInput, request.GET)
    context: dict[str, Any] = {"project": found, "status": ingest_status(found), **sought}

    if any(sought.values()):
        top = validated(SearchInput, request.GET)["top"] if "top" in request.GET else PAGE
        context |= score(found.id, **sought, top=top)
        context["asked"] = True
        context["like_items"] = found.items.filter(id__in=sought["like"]).select_related("chip__scene")
        context["more"] = min(2 * top, MAX_TOP) if top == len(context["results"]) < MAX_TOP else None
    return render(request, "search/search.html", context)


@require_POST
def search_by_upload(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.EXPERT)
    sought = validated(SoughtInput, request.POST)

    example = add_example(project=found, **validated(ExampleInput, request.FILES))
    sought["examples"].append(example.id)
    return redirect(reverse("search", args=[found.name], query=sought))
