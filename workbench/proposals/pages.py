from collections import Counter

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext

from workbench.inputs import validated
from workbench.projects.access import person_of, project_for
from workbench.projects.models import Project, Role
from workbench.proposals.deciding import accept, dismiss, edit
from workbench.proposals.proposing import Proposed, Standing, proposal_for, proposals_of
from workbench.proposals.serializers import ChosenInput, EditInput
from workbench.proposals.typed import changes_in
from workbench.search.addresses import address_of
from workbench.thesaurus.lookup import reader_of

ROWS_SHOWN = 100
CONTEXTS_PREVIEWED = 40  # an address cannot hold hundreds


def proposals(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.EXPERT)
    everything = proposals_of(found.id)
    if request.method == "POST":
        return _act(request, found, everything)

    shown = next((standing for standing in Standing if standing == request.GET.get("show")), Standing.WAITING)
    counts = Counter(proposed.standing for proposed in everything)
    pages = Paginator([proposed for proposed in everything if proposed.standing == shown], ROWS_SHOWN)
    context = {
        "project": found,
        "page": pages.get_page(request.GET.get("page")),
        "shown": shown,
        "counts": [(standing, counts[standing]) for standing in Standing],
        "has_any": bool(everything),
        "has_reports": found.reports.exists(),
    }
    return render(request, "proposals/proposals.html", context)


def proposal(request: HttpRequest, proposal: int) -> HttpResponse:
    proposed = proposal_for(request, proposal)
    project = proposed.rows[0].project
    reader = reader_of(project.id)
    if request.method != "POST":
        page = Paginator(proposed.mentions, ROWS_SHOWN).get_page(request.GET.get("page"))
        context = {"project": project, "proposed": proposed, "page": page, "vocabulary": reader.vocabulary}
        return render(request, "proposals/proposal.html", context)

    changes = list(changes_in(request.POST, proposed.mentions, reader))
    edit(proposed, **validated(EditInput, {"text": request.POST.get("text", proposed.text), "sentences": changes}))
    if "preview" in request.POST:
        return _preview(project, proposed)
    if "accept" in request.POST:
        _tell_accepted(request, accept(project, person_of(request), [proposed.id]))
        return redirect("proposals", project.name)
    messages.success(request, gettext("The proposal is saved."))
    return redirect(request.get_full_path())


def _act(request: HttpRequest, project: Project, everything: list[Proposed]) -> HttpResponse:
    """Whichever button was pressed, the texts that were typed are saved first."""
    for proposed in everything:
        if (text := request.POST.get(f"text-{proposed.id}")) and not proposed.query_id:
            edit(proposed, **validated(EditInput, {"text": text}))
    for proposed in everything:
        if request.POST.get("preview") == str(proposed.id):
            return _preview(project, proposed)
        if request.POST.get("open") == str(proposed.id):
            return redirect("proposal", proposed.id)

    if "accept" in request.POST:
        _tell_accepted(request, accept(project, person_of(request), validated(ChosenInput, request.POST)["proposals"]))
    elif "dismiss" in request.POST:
        dismissed = dismiss(project, validated(ChosenInput, request.POST)["proposals"])
        messages.success(request, gettext("Dismissed: %(names)s.") % {"names": _names(dismissed)})
    return redirect(request.get_full_path())


def _preview(project: Project, proposed: Proposed) -> HttpResponse:
    sought = {"text": proposed.text, "context": proposed.context[:CONTEXTS_PREVIEWED] or None}
    return redirect(reverse("search", args=[project.name]) + address_of(sought))


def _tell_accepted(request: HttpRequest, accepted: list[Proposed]) -> None:
    messages.success(request, gettext("Ready to label: %(names)s.") % {"names": _names(accepted)})


def _names(chosen: list[Proposed]) -> str:
    return ", ".join(proposed.text for proposed in chosen)
