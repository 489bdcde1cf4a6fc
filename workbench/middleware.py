"""Rules that hold for every request."""

from collections import Counter
from collections.abc import Callable, Iterable
from time import monotonic
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect
from django.middleware.common import CommonMiddleware
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme

from retrieval.wording import _
from workbench.errors import NO_DATABASE, NO_STORAGE, USER_ERRORS, describe, error_reply, status_of
from workbench.storage import StorageError
from workbench.wording import translated


def content_policy(*, image_hosts: Iterable[str] = ()) -> str:
    """Only our own scripts run, and a page can reach no other host. The API's browser needs inline styles."""
    images = " ".join(["'self'", "data:", *image_hosts])
    return (
        f"default-src 'self'; img-src {images}; style-src 'self' 'unsafe-inline'; "
        "frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
    )


class Guards:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self._refuse(request) or self.get_response(request)
        response.headers.setdefault("Content-Security-Policy", content_policy())
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    def _refuse(self, request: HttpRequest) -> HttpResponse | None:
        length = int(request.META.get("CONTENT_LENGTH") or 0)
        if length > settings.DATA_UPLOAD_MAX_MEMORY_SIZE and request.content_type != "multipart/form-data":
            return error_reply(request, _("The request is larger than 1 MB."), 413)
        if "\0" in request.path:
            return error_reply(request, _("The address holds a null character."), 400)
        return None


class LimitsRate:
    """Counts each token's, session's or address's requests in this process, a minute at a time."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response
        self._minute, self._counts = 0, Counter[int]()

    def __call__(self, request: HttpRequest) -> HttpResponse:
        minute, second = divmod(int(monotonic()), 60)
        if minute != self._minute:
            self._minute, self._counts = minute, Counter()

        secret = request.headers.get("Authorization") or request.COOKIES.get(settings.SESSION_COOKIE_NAME)
        self._counts[asker := hash(secret or request.META.get("REMOTE_ADDR"))] += 1
        if self._counts[asker] <= settings.REQUESTS_A_MINUTE:
            return self.get_response(request)

        words = _("More than %(most)s requests in a minute. Wait a moment.", most=settings.REQUESTS_A_MINUTE)
        response = error_reply(request, words, 429)
        response.headers["Retry-After"] = 60 - second
        return response


class _SameMethodRedirect(HttpResponsePermanentRedirect):
    status_code = 308


class AddsSlash(CommonMiddleware):
    """The usual 301 would turn a POST that lacks its last slash into a GET."""

    response_redirect_class = _SameMethodRedirect


class SignInRequired(LoginRequiredMiddleware):
    """Every page needs a signed-in person unless it says otherwise. The API checks for itself."""

    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        if "HX-Request" in request.headers:
            return HttpResponse(status=401, headers={"HX-Refresh": "true"})
        return super().handle_no_permission(request, view_func)


class ShowRefusals(MiddlewareMixin):
    """A form's mistake is shown on the page that held the form."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, OperationalError | StorageError):
            # Not as a page, which would need the database for its navigation.
            words = NO_STORAGE if isinstance(error, StorageError) else NO_DATABASE
            return HttpResponse(translated(words), "text/plain; charset=utf-8", status=503)
        if not isinstance(error, USER_ERRORS):
            return None

        back = request.headers.get("Referer", "")
        is_plain_form = request.method == "POST" and "HX-Request" not in request.headers
        if is_plain_form and status_of(error) == 400 and url_has_allowed_host_and_scheme(back, request.get_host()):
            messages.error(request, describe(error))
            return redirect(back)
        return error_reply(request, describe(error), status_of(error))
