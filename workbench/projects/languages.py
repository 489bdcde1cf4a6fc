"""Each person reads in the language that they chose, and until then in their browser's."""

import functools
import hashlib
from collections.abc import Callable

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils import translation
from django.views.decorators.http import require_POST, require_safe
from django.views.i18n import JavaScriptCatalog, set_language

from workbench.inputs import validated
from workbench.projects.models import Person
from workbench.projects.serializers import LanguageInput


class SpeaksTheirLanguage:
    """Unlike Django's own, it leaves no language behind in the thread. A token's holder is known later."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        chosen = getattr(request.user, "language", "")
        with translation.override(chosen or translation.get_language_from_request(request).lower()):
            return self.get_response(request)


def choose_language(person: Person, *, language: str) -> None:
    person.language = language
    person.save(update_fields=["language"])


@login_not_required
@require_POST
def switch(request: HttpRequest) -> HttpResponse:
    """The browser remembers it too, for the sign-in page."""
    choice = validated(LanguageInput, request.POST)
    if isinstance(request.user, Person):
        choose_language(request.user, **choice)
    return set_language(request)


@login_not_required
@require_safe
def script_catalogue(request: HttpRequest) -> HttpResponse:
    """The address names the language and the content, so a browser may keep it for good."""
    asked = request.GET.get("language", "")
    language = asked if asked in dict(settings.LANGUAGES) else translation.get_language()

    response = HttpResponse(_script(language), "text/javascript; charset=utf-8")
    if request.get_full_path() == script_catalogue_url(language):
        response["Cache-Control"] = "private, max-age=31536000, immutable"
    return response


@functools.cache
def script_catalogue_url(language: str) -> str:
    return f"{reverse('translations')}?language={language}&v={hashlib.sha256(_script(language)).hexdigest()[:16]}"


@functools.cache
def _script(language: str) -> bytes:
    with translation.override(language):
        return JavaScriptCatalog().get(HttpRequest()).content
