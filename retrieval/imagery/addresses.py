"""Decides whether an address lies under one that the site's owner allowed."""

import re
from collections.abc import Sequence
from urllib.parse import quote, unquote, urlsplit

from retrieval.errors import InputError
from retrieval.wording import _

USUAL_PORTS = {"http": 80, "https": 443}
HOST_AND_PORT = re.compile(r"(?P<host>[a-z0-9._-]+|\[[0-9a-f:]+\])(?::(?P<port>[0-9]{1,5}))?")
SCHEME = re.compile(r"[a-z][a-z0-9+.-]+://", re.I)
# Servers differ in what they take for "..": some cut a step at ";", and some take "\" for "/".
CLIMBS = re.compile(r"[/\\]\s*\.\.[\s.]*(?:[/\\;?#\0]|$)")
KEPT_AS_THEY_ARE = "/%:@!$&'()*+,;=?"
MAX_LENGTH = 2000


def is_address(path: str) -> bool:
    return bool(SCHEME.match(path))


def as_prefix(text: str) -> str:
    """It ends in a slash, so that /data allows neither /data-private nor example.org.elsewhere.net."""
    address = _plain(text)
    if "?" in address or "*" in address:
        raise InputError(_("Give the start of the addresses, with no ? or *."))
    return address.rstrip("/") + "/"


def allowed_address(text: str, prefixes: Sequence[str]) -> str:
    """The one spelling that is both checked and asked for."""
    address = _plain(text)
    if not f"{shown(address)}/".startswith(tuple(prefixes)):
        raise InputError(
            _("%(address)s is not under an address that the site's owner has allowed.", address=shown(address))
        )
    return address


def shown(address: str) -> str:
    """A query may hold a signature, which is a secret and changes."""
    return address.partition("?")[0]


def _plain(text: str) -> str:
    if len(text) > MAX_LENGTH or not text.isprintable():
        raise InputError(_("An address has at most %(most)s characters, all printable.", most=MAX_LENGTH))
    try:
        parts = urlsplit(text)
    except ValueError as error:
        raise InputError(_("%(address)s is not an address.", address=shown(text))) from error

    server = HOST_AND_PORT.fullmatch(parts.netloc.lower())
    if parts.scheme not in USUAL_PORTS:
        raise InputError(_("%(address)s is not an http:// or https:// address.", address=shown(text)))
    if not server or int(server["port"] or 0) > 65535:
        raise InputError(_("An address must have a plain host, with no name or password in front."))
    if CLIMBS.search(_unescaped(parts.path)):
        raise InputError(_("%(address)s has .. in it.", address=shown(text)))

    port = int(server["port"] or USUAL_PORTS[parts.scheme])
    host = server["host"] if port == USUAL_PORTS[parts.scheme] else f"{server['host']}:{port}"
    rest = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    return f"{parts.scheme}://{host}{quote(rest, KEPT_AS_THEY_ARE)}"


def _unescaped(path: str) -> str:
    """As often as it takes, since each proxy on the way may undo one layer."""
    while path != (plainer := unquote(path)):
        path = plainer
    return path
