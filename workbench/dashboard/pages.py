from collections import Counter
from datetime import timedelta

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from workbench.annotation.models import Query
from workbench.dashboard.board import Board, board_of
from workbench.dashboard.causes import CAUSES
from workbench.projects.access import project_for
from workbench.projects.models import Role

DAYS_SHOWN = 21


def dashboard(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.EXPERT)
    board = board_of(found)
    context = {"project": found, "board": board, **_of_queries(board), **_of_days(board), **_of_disputes(board)}
    return render(request, "dashboard/dashboard.html", context)


def _of_queries(board: Board) -> dict[str, object]:
    return {
        "closed": sum(row.query.state == Query.State.CLOSED for row in board.queries),
        "labels": sum(row.totals.labels for row in board.queries),
        "matches": sum(row.totals.matches for row in board.queries),
        "awaited": [row.query.id for row in board.queries if row.totals.seen and not row.outlook.is_audited],
        "most_seen": max((row.totals.seen for row in board.queries), default=0),
    }


def _of_days(board: Board) -> dict[str, object]:
    """Up to the last day on which anyone worked, so that a project that rests still shows its work."""
    last = max((day for row in board.people for day in row.days), default=timezone.now().date())
    days = [last - timedelta(days=back) for back in reversed(range(DAYS_SHOWN))]

    team = sum((row.days for row in board.people), Counter())
    return {
        "days": days,
        "team": team,
        "team_most": max(team[day] for day in days),
        "own_most": max((row.days[day] for row in board.people for day in days), default=0),
    }


def _of_disputes(board: Board) -> dict[str, object]:
    causes: Counter[str] = Counter()
    for disputes in board.disputes:
        causes[disputes.cause] += disputes.count
    return {"causes": [(CAUSES[cause], count) for cause, count in causes.most_common()], "waiting": causes.total()}
