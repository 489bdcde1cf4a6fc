"""One-time sign-in links and API tokens."""

import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from retrieval.wording import _
from workbench.errors import Refusal
from workbench.projects.models import Person, SignInLink, Token

LINK_LIFETIME = timedelta(days=7)
DEFAULT_PORT = 8000


def make_token(person: Person, name: str = "") -> str:
    secret = secrets.token_hex(32)
    Token.objects.create(person=person, digest=_digest(secret), name=name)
    return secret


def token_with(secret: str) -> Token | None:
    return Token.objects.select_related("person").filter(digest=_digest(secret)).first()


def tokens_of(person: Person) -> QuerySet[Token]:
    return Token.objects.filter(person=person)


def person_with_token(secret: str) -> Person | None:
    token, today = token_with(secret), timezone.now().date()
    if token and token.last_used != today:  # A day is enough, and spares each request a write.
        Token.objects.filter(id=token.id).update(last_used=today)
    return token.person if token else None


def make_link(person: Person) -> str:
    """A newer link ends the older ones."""
    secret = secrets.token_hex(32)
    SignInLink.objects.filter(person=person).delete()
    SignInLink.objects.create(person=person, digest=_digest(secret))
    return f"{site_address()}/sign-in/{secret}/"


def link_with(secret: str) -> SignInLink | None:
    links = SignInLink.objects.filter(digest=_digest(secret), created__gt=timezone.now() - LINK_LIFETIME)
    return links.select_related("person").first()


def spend_link(secret: str) -> Person:
    link = link_with(secret)
    if link is None or not link.delete()[0]:
        raise Refusal(_("This sign-in link has been used or has expired. Ask for a new one."), status=403)
    return link.person


def site_address() -> str:
    """Where the server last listened, so that a command can print a link that works."""
    if settings.SITE_URL:
        return settings.SITE_URL
    noted = settings.HOME / "address"
    return noted.read_text() if noted.exists() else f"http://127.0.0.1:{DEFAULT_PORT}"


def note_site_address(address: str) -> None:
    (settings.HOME / "address").write_text(address)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
