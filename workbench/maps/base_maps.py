"""The base map that an admin has chosen, and a page's leave to show it."""

import re

from django.http import HttpResponse
from django.utils.translation import gettext_noop

from retrieval.wording import _
from workbench.errors import Refusal
from workbench.maps.models import BaseMap
from workbench.middleware import content_policy
from workbench.projects.changes import log_change
from workbench.projects.models import Project

# The host goes into a header, where a space, a semicolon or a star would allow more than that host.
ORIGIN = re.compile(r"https?://(\{s\}\.)?[a-z0-9-]+(\.[a-z0-9-]+)*(:\d{1,5})?(?=/)", re.I | re.A)
PLACEHOLDER = re.compile(r"(?:\{|%7B)(-y|[xyzsr])(?:\}|%7D)", re.I)
SUBDOMAINS = "abc"  # what Leaflet puts for {s}


def base_map_of(project: Project) -> dict[str, str] | None:
    """`url` is an XYZ template, and `attribution` plain text."""
    found = BaseMap.objects.filter(project=project).first()
    return {"url": found.url, "attribution": found.attribution} if found else None


def set_base_map(*, project: Project, url: str, attribution: str) -> None:
    """An empty `url` leaves the project with none."""
    if url:
        BaseMap.objects.update_or_create(project=project, defaults={"url": _checked(url), "attribution": attribution})
    else:
        BaseMap.objects.filter(project=project).delete()
    log_change(project.id, gettext_noop("Chose a base map.") if url else gettext_noop("Removed the base map."))


def allow_base_map(response: HttpResponse, project: Project) -> HttpResponse:
    """Lets this one page load images from the base map's host. Returns the same response."""
    base_map = base_map_of(project)
    if base_map and (origin := ORIGIN.match(base_map["url"])):
        hosts = dict.fromkeys(origin[0].replace("{s}", letter) for letter in SUBDOMAINS)
        response["Content-Security-Policy"] = content_policy(image_hosts=hosts)
        # Tile servers turn away a request that names no site. This names the site, and not the project or the search.
        response["Referrer-Policy"] = "strict-origin-when-cross-origin"
    return response


def sample_tiles(url: str) -> list[str]:
    """The four tiles of the whole world, row by row."""
    places = ({"s": "a", "r": "", "z": 1, "x": x, "y": y, "-y": 1 - y} for y in (0, 1) for x in (0, 1))
    return [url.format_map(place) for place in places]


def _checked(url: str) -> str:
    # An address that was copied from a browser's bar has its braces escaped.
    url = PLACEHOLDER.sub(lambda found: f"{{{found[1].lower()}}}", url)
    if not ORIGIN.match(url):
        raise Refusal(_("The address must start with https:// or http:// and one host's name, with no password."))
    if not {"z", "x", "y"} <= {name.lstrip("-") for name in PLACEHOLDER.findall(url)}:
        raise Refusal(_("The address must hold {z}, {x} and {y}, where a tile's zoom, column and row go."))
    if re.search(r"[{}\s]", PLACEHOLDER.sub("", url)):
        raise Refusal(
            _("The address has a space, or braces other than {z}, {x}, {y}, {-y}, {s} and {r}. Fill those in.")
        )
    return url
