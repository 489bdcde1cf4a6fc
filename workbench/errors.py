"""The errors that are a user's to read, and how pages and the API show them."""

import logging
from typing import Any

from django.core.exceptions import RequestDataTooBig, TooManyFilesSent
from django.db import OperationalError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from rest_framework.exceptions import ValidationError

from retrieval.errors import InputError

logger = logging.getLogger(__name__)


class Refusal(Exception):
    """A request that cannot be met. The message names the cause in one line."""

    def __init__(self, message: str, *, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


USER_ERRORS = (Refusal, InputError, ValidationError)
NOT_FOUND = "There is nothing here, or it belongs to a project that you are not in."


def describe(error: Exception) -> str:
    return _first_message(error.detail) if isinstance(error, ValidationError) else str(error)


def status_of(error: Exception) -> int:
    return error.status if isinstance(error, Refusal) else 400


def api_error(error: Exception, context: dict[str, Any]) -> HttpResponse | None:
    """Every error reply is `{"detail": one line}`."""
    from rest_framework.views import exception_handler

    if isinstance(error, USER_ERRORS):
        return JsonResponse({"detail": describe(error)}, status=status_of(error))
    if isinstance(error, Http404):
        return JsonResponse({"detail": NOT_FOUND}, status=404)
    if isinstance(error, RecursionError):
        return JsonResponse({"detail": "The JSON is nested too deeply."}, status=400)
    if isinstance(error, TooManyFilesSent | RequestDataTooBig):
        return JsonResponse({"detail": "Too much in one request. Send at most 200 files, or a zip."}, status=413)
    if isinstance(error, OperationalError):
        logger.error("The database failed: %s", error)
        return JsonResponse({"detail": "The database is not answering. Send this again."}, status=503)
    return exception_handler(error, context)


def error_reply(request: HttpRequest, message: str, status: int) -> HttpResponse:
    if request.path.startswith("/api/") or "HX-Request" in request.headers:
        return JsonResponse({"detail": message}, status=status)
    return render(request, "error.html", {"message": message, "status": status}, status=status)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_reply(request, NOT_FOUND, 404)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return error_reply(request, "This page has gone stale. Reload it and try again.", 403)


def _first_message(detail: Any, field: str = "") -> str:
    if isinstance(detail, str):
        return f"{field}: {detail}" if field else detail

    key, inner = next(pair for pair in (detail.items() if isinstance(detail, dict) else enumerate(detail)) if pair[1])
    if isinstance(key, int):
        return _first_message(inner, field if isinstance(inner, str) else f"{field}[{key}]")
    return _first_message(inner, field if key == "non_field_errors" else f"{field}.{key}".lstrip("."))
