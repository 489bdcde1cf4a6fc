from typing import Any

from django.db.models import prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from rest_framework.serializers import Serializer

from workbench.annotation.models import Query
from workbench.annotation.queries import query_for
from workbench.audits.answers import answers_of
from workbench.audits.drawing import LARGEST, SMALLEST, USUAL_SIZE, job_of, start_audit
from workbench.audits.forecasts import stamp_of
from workbench.audits.lookup import audits_of, fresh_outlook_of
from workbench.audits.models import Audit, State
from workbench.audits.pace import pace_of
from workbench.audits.readings import reading_of
from workbench.audits.running import cancel_audit, finish_audit, may_finish, worth_a_ruling
from workbench.audits.serializers import AuditInput
from workbench.errors import USER_ERRORS, describe
from workbench.inputs import Id, validated
from workbench.projects.access import person_of
from workbench.projects.models import Role
from workbench.review.rulings import rule
from workbench.review.serializers import RulingInput

RULINGS_SHOWN = 12


class EndingInput(Serializer):
    audit = Id()


def panel(request: HttpRequest, query: int) -> HttpResponse:
    """The inside of the panel on the query's page, and what its forms post to."""
    found, fault = query_for(request, query, Role.EXPERT), ""
    if request.method == "POST":
        try:
            _act(request, found)
        except USER_ERRORS as error:
            fault = describe(error)
    elif request.GET.get("shown") == stamp_of(found):
        return HttpResponse(status=204)

    outlook, (under_way, done), pace = fresh_outlook_of(found), audits_of(found), pace_of(found)
    context = {
        **{"query": found, "outlook": outlook, "fault": fault, "stamp": stamp_of(found)},
        **{"under_way": under_way, "done": done, "result": done and reading_of(done)},
        "sizes": {"smallest": SMALLEST, "usual": USUAL_SIZE, "largest": LARGEST},
        "time_to_find": _duration(outlook.views_to_find, pace),
        "time_to_audit": _duration(USUAL_SIZE, pace),
        **_work_on(request, under_way or done),
    }
    return render(request, "audits/outlook.html", context)


def _act(request: HttpRequest, query: Query) -> None:
    posted = request.POST
    if "verdict" in posted:
        rule(query=query, expert=person_of(request), **validated(RulingInput, posted))
    elif "audit" in posted:
        audit = get_object_or_404(query.audits, id=validated(EndingInput, posted)["audit"])
        (finish_audit if "finish" in posted else cancel_audit)(audit)
    else:
        start_audit(query=query, author=person_of(request), **validated(AuditInput, posted))


def _work_on(request: HttpRequest, audit: Audit | None) -> dict[str, Any]:
    if audit is None or audit.state == State.DRAWING:
        return {"job": audit and job_of(audit)}

    answers = answers_of(audit)
    open_draws = worth_a_ruling(audit, answers, person_of(request))
    items = [draw.item for draw in open_draws[:RULINGS_SHOWN]]
    prefetch_related_objects(items, "chip__scene")
    return {
        "reading": reading_of(audit),
        "may_finish": may_finish(audit, answers),
        "to_rule": items,
        "open": len(open_draws),
    }


def _duration(views: int | None, pace: float | None) -> str:
    if views is None or pace is None:
        return ""

    minutes = max(1, round(views * pace / 60))
    if minutes < 90:
        return ngettext("%(count)s minute", "%(count)s minutes", minutes) % {"count": minutes}
    return _("%(count)s hours") % {"count": round(minutes / 60)}
