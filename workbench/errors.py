"""The errors that are a user's to read, and how pages and the API show them."""

import logging
from typing import Any

from django.core.exceptions import RequestDataTooBig, TooManyFilesSent
from django.db import OperationalError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from rest_framework.exceptions import ValidationError

from retrieval.errors import InputError
from retrieval.wording import _, about
from workbench.wording import translated

logger = logging.getLogger(__name__)


class Refusal(Exception):
    """A request that cannot be met. The message names the cause in one line.

    It is translated when it is shown, if it was made by `retrieval.wording._` or marked with `gettext_noop`.
    """

    def __init__(self, message: str, *, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


USER_ERRORS = (Refusal, InputError, ValidationError)
NOT_FOUND = _("There is nothing here, or it belongs to a project that you are not in.")
NO_DATABASE = _("The database is not answering. Send this again.")
NO_STORAGE = _("The disk is full, or the storage is not answering. Send this again.")


def describe(error: Exception) -> str:
    """In the reader's language."""
    return _first_message(error.detail) if isinstance(error, ValidationError) else translated(str(error))


def first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]


def status_of(error: Exception) -> int:
    return error.status if isinstance(error, Refusal) else 400


def api_error(error: Exception, context: dict[str, Any]) -> HttpResponse | None:
    """Every error reply is `{"detail": one line}`."""
    from rest_framework.views import exception_handler

    if isinstance(error, USER_ERRORS):
        return _detail(describe(error), status_of(error))
    if isinstance(error, Http404):
        return _detail(NOT_FOUND, 404)
    if isinstance(error, RecursionError):
        return _detail(_("The JSON is nested too deeply."), 400)
    if isinstance(error, TooManyFilesSent | RequestDataTooBig):
        return _detail(_("Too much in one request. Send at most 200 files, or a zip."), 413)
    if isinstance(error, OperationalError):
        logger.error("The database failed: %s", error)
        return _detail(NO_DATABASE, 503)
    if isinstance(error, OSError):
        logger.error("The storage failed: %s", error)
        return _detail(NO_STORAGE, 503)
    return exception_handler(error, context)


def error_reply(request: HttpRequest, message: str, status: int) -> HttpResponse:
    if request.path.startswith("/api/") or "HX-Request" in request.headers:
        return _detail(message, status)
    return render(request, "error.html", {"message": translated(message), "status": status}, status=status)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_reply(request, NOT_FOUND, 404)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return error_reply(request, _("This page has gone stale. Reload it and try again."), 403)


def _detail(message: str, status: int) -> JsonResponse:
    return JsonResponse({"detail": translated(message)}, status=status)


def _first_message(detail: Any, field: str = "") -> str:
    if isinstance(detail, str):
        return translated(about(field, _(detail)) if field else detail)

    key, inner = next(pair for pair in (detail.items() if isinstance(detail, dict) else enumerate(detail)) if pair[1])
    if isinstance(key, int):
        return _first_message(inner, field if isinstance(inner, str) else f"{field}[{key}]")
    return _first_message(inner, field if key == "non_field_errors" else f"{field}.{key}".lstrip("."))
