"""The dashboard's tables, as rows under headings in the reader's language."""

from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

from django.utils.translation import gettext as _

from workbench.dashboard.board import Board
from workbench.dashboard.causes import CAUSES

Rows = list[list[object]]


def _queries(board: Board) -> Rows:
    columns = {
        "ID": "query.id",
        _("Query"): "query.text",
        _("Class set"): "query.class_set.name",
        _("State"): "query.get_state_display",
        _("Seen"): "totals.seen",
        _("Labels"): "totals.labels",
        _("Matches"): "totals.matches",
        _("Labels by the model"): "model_labels",
        **_estimate(_("Matches left"), "outlook.matches_left"),
        _("Views to find them"): "outlook.views_to_find",
        **_estimate(_("Precision"), "outlook.precision"),
        **_estimate(_("Recall"), "outlook.recall"),
        _("Audited"): "outlook.is_audited",
        _("Labels likely to be wrong"): "expected_errors",
        _("Agreement"): "totals.agreement",
        _("Images with several votes"): "totals.compared",
        _("Disputes"): "disputes",
        _("What to do"): "outlook.advice",
    }
    return _rows(board.queries, columns)


def _people(board: Board) -> Rows:
    columns = {
        _("Person"): "record.person.name",
        _("Standing"): "record.standing.label",
        **_estimate(_("Accuracy"), "record.accuracy"),
        _("Right on matches"): "record.on_matches",
        _("Right on the others"): "record.on_others",
        _("Votes compared"): "record.compared",
        _("Votes set aside"): "record.is_set_aside",
        _("Decisions"): "decisions",
        _("Decisions a day"): "decisions_a_day",
    }
    return _rows(board.people, columns)


def _days(board: Board) -> Rows:
    return _rows(board.days, {_("Day"): "day", _("Person"): "person", _("Decisions"): "decisions"})


def _disputes(board: Board) -> Rows:
    rows: Rows = [[one.query.id, one.query.text, CAUSES[one.cause], one.count] for one in board.disputes]
    return [["ID", _("Query"), _("Cause"), _("Disputes")], *rows]


SHEETS: dict[str, Callable[[Board], Rows]] = {
    "queries": _queries,
    "people": _people,
    "days": _days,
    "disputes": _disputes,
}


def _estimate(heading: str, path: str) -> dict[str, str]:
    return {
        heading: f"{path}.value",
        _("%(figure)s, at least") % {"figure": heading}: f"{path}.low",
        _("%(figure)s, at most") % {"figure": heading}: f"{path}.high",
    }


def _rows(subjects: Iterable[object], columns: dict[str, str]) -> Rows:
    return [list(columns), *([_read(subject, path) for path in columns.values()] for subject in subjects)]


def _read(subject: Any, path: str) -> object:
    """A figure that is not known yet leaves its cell empty."""
    value = reduce(lambda part, name: None if part is None else getattr(part, name), path.split("."), subject)
    return value() if callable(value) else value
