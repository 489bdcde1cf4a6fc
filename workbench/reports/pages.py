from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext, ngettext
from django.views.decorators.http import require_POST

from retrieval.reports.documents import SUFFIXES
from retrieval.wording import about
from workbench.inputs import validated
from workbench.paging import newest_first
from workbench.projects.access import project_for
from workbench.projects.models import Role
from workbench.reports.reading import bring_up_to_date
from workbench.reports.reports import Outcome, add_reports, answer, remove, report_for
from workbench.reports.serializers import AnswersInput, ReportsInput
from workbench.thesaurus.lookup import reader_of
from workbench.wording import translated

SENTENCES_SHOWN = 500
FILTERS = {"questions": ~Q(questions=[])}


def reports(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.ADMIN)
    if request.method == "POST":
        _tell(request, add_reports(found, **validated(ReportsInput, request.FILES)))
        return redirect("reports", found.name)

    bring_up_to_date(found.id)
    seen = Q(sentences__mentions__seen=True, sentences__mentions__dropped=False)
    rows = found.reports.filter(FILTERS.get(request.GET.get("show", ""), Q()))
    context = {
        "project": found,
        "page": newest_first(request, rows.annotate(sightings=Count("sentences__mentions", filter=seen)), 100),
        "asking": found.reports.filter(FILTERS["questions"]).count(),
        "has_zones": bool(reader_of(found.id).vocabulary.zones),
        "suffixes": ",".join(SUFFIXES),
    }
    return render(request, "reports/reports.html", context)


def report(request: HttpRequest, report: int) -> HttpResponse:
    found = report_for(request, report, Role.EXPERT)
    if request.method == "POST":
        # An empty date takes the answer back.
        answer(found, **validated(AnswersInput, {name: said or None for name, said in request.POST.dict().items()}))
        messages.success(request, gettext("The report has been read again."))
        return redirect("report", found.id)

    pages = Paginator(found.sentences.prefetch_related("mentions"), SENTENCES_SHOWN)
    number = request.GET.get("page")
    if (sentence := request.GET.get("sentence", "")).isdecimal():
        number = str(found.sentences.filter(id__lt=sentence[:18]).count() // SENTENCES_SHOWN + 1)
    context = {"project": found.project, "report": found, "page": pages.get_page(number)}
    return render(request, "reports/report.html", context)


@require_POST
def remove_report(request: HttpRequest, report: int) -> HttpResponse:
    found = report_for(request, report, Role.ADMIN)
    remove(found)
    messages.success(request, gettext("%(name)s is removed.") % {"name": found.name})
    return redirect("reports", found.project.name)


def _tell(request: HttpRequest, outcomes: list[Outcome]) -> None:
    added = sum(outcome.is_new for outcome in outcomes)
    known = sum(bool(outcome.report) for outcome in outcomes) - added
    if added or known:
        told = [ngettext("%(count)s report added.", "%(count)s reports added.", added) % {"count": added}]
        if known:
            told.append(gettext("Here already: %(count)s.") % {"count": known})
        messages.success(request, " ".join(told))
    for outcome in outcomes:
        if outcome.problem:
            messages.error(request, translated(about(outcome.name, outcome.problem)))
