"""Signing in by password, with a limit on guesses."""

import hashlib
from datetime import timedelta
from typing import Any

from django.contrib.auth.views import LoginView
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from retrieval.wording import _
from workbench.errors import Refusal
from workbench.projects.models import Guess, Person

MINUTES = 15
MOST_FOR_A_NAME_FROM_AN_ADDRESS = 10
MOST_FOR_A_NAME = MOST_FROM_AN_ADDRESS = 100  # wider, so that one person's mistakes do not shut out another


class SignIn(LoginView):
    template_name = "projects/sign_in.html"

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        guess = _count_guess(request.POST.get("username", ""), request.META.get("REMOTE_ADDR", ""))
        response = super().post(request, *args, **kwargs)
        if response.status_code == 302:
            Guess.objects.filter(name=guess.name, address=guess.address).delete()
        return response


def _count_guess(name: str, address: str) -> Guess:
    """It is stored before the password is checked, so that many at once cannot slip past."""
    Guess.objects.filter(created__lt=timezone.now() - timedelta(minutes=MINUTES)).delete()
    # Through upper case, as the database finds a name. Hashed, since people type their password there too.
    spelling = Person.normalize_username(name.strip()).upper().casefold()
    guess = Guess.objects.create(name=hashlib.sha256(spelling.encode()).hexdigest(), address=address)

    counts = Guess.objects.filter(Q(name=guess.name) | Q(address=address)).aggregate(
        both=Count("id", filter=Q(name=guess.name, address=address)),
        by_name=Count("id", filter=Q(name=guess.name)),
        by_address=Count("id", filter=Q(address=address)),
    )
    limits = {"both": MOST_FOR_A_NAME_FROM_AN_ADDRESS, "by_name": MOST_FOR_A_NAME, "by_address": MOST_FROM_AN_ADDRESS}
    if any(counts[kind] > most for kind, most in limits.items()):
        guess.delete()
        words = _("Too many wrong passwords. Wait %(minutes)s minutes, or ask an admin for a link.", minutes=MINUTES)
        raise Refusal(words, status=429)
    return guess
