"""Which captioner a name means."""

import re
import zlib
from dataclasses import dataclass
from pathlib import Path

from retrieval.captioning.lessons import ADAPTER, CAPTIONER
from retrieval.captioning.sources import DEFAULT_CAPTIONER, Source, find_source
from retrieval.wording import _
from workbench import storage
from workbench.captioning.models import Endpoint
from workbench.errors import Refusal
from workbench.projects.models import Project
from workbench.projects.projects import encoder_name

TUNED = re.compile(rf"{CAPTIONER}-(\d{{1,9}})")


@dataclass(frozen=True)
class Choice:
    name: str
    mark: str  # on its captions
    endpoint: Endpoint | None = None


def offered(project: Project) -> list[Choice]:
    """Only the site's owner may name another."""
    numbers = project.versions.filter(method=CAPTIONER, figures__isnull=False).values_list("number", flat=True)
    tuned = [f"{CAPTIONER}-{number}" for number in numbers.order_by("-number")]
    return [
        *(Choice(name, name) for name in tuned),
        *(Choice(one.name, one.model, one) for one in Endpoint.objects.order_by("name")),
        Choice(DEFAULT_CAPTIONER, DEFAULT_CAPTIONER),
    ]


def offered_as(project: Project, name: str) -> Choice | None:
    return next((one for one in offered(project) if one.name.casefold() == name.casefold()), None)


def choice_named(project: Project, name: str) -> Choice:
    if choice := offered_as(project, name):
        return choice
    if "/" not in name and not Path(name).is_dir():
        known = ", ".join(one.name for one in offered(project))
        raise Refusal(_("There is no captioner %(name)s. Name a model, or one of: %(known)s.", name=name, known=known))

    # A folder's path stays out of exports, and two folders of one name are told apart.
    path = Path(name := encoder_name(name))
    return Choice(name, f"{path.name}-{zlib.crc32(bytes(path)):08x}" if path.is_absolute() else name)


def source_of(project: Project, name: str) -> Source:
    if found := TUNED.fullmatch(name):
        name = str(storage.pull_folder(project.versions.get(number=found[1]).folder / ADAPTER))
    return find_source(name)
