"""Makes and finds projects."""

import re
from itertools import count
from pathlib import Path

from django.conf import settings
from django.db import IntegrityError, transaction

from retrieval.encoders import find_checkpoint
from retrieval.wording import _
from workbench.errors import Refusal
from workbench.projects.models import Project

NAME = re.compile(r"\w[\w .()-]{0,79}")


def create_project(*, name: str, encoder: str = "", synthetic: bool = False) -> Project:
    name = name or free_name("imagery")
    if not NAME.fullmatch(name):
        raise Refusal(_("A project's name has up to 80 letters, digits, spaces, dots, brackets, - or _."))

    encoder = encoder_name(encoder)
    if encoder != encoder_name(""):
        find_checkpoint(encoder)  # so that a misspelt one makes no project

    try:
        with transaction.atomic():
            return Project.objects.create(name=name, encoder=encoder, synthetic=synthetic)
    except IntegrityError:
        raise Refusal(_("There is already a project named %(name)s.", name=name)) from None


def encoder_name(given: str) -> str:
    """A folder is stored by its full path, which means the same from wherever a worker starts."""
    name = given or settings.ENCODER
    folder = Path(name).expanduser()
    return str(folder.resolve()) if folder.is_dir() else name


def find_project(name: str) -> Project | None:
    return Project.objects.filter(name__iexact=name).first() if NAME.fullmatch(name) else None


def project_named(name: str) -> Project:
    project = find_project(name)
    if project is None:
        known = ", ".join(Project.objects.order_by("name").values_list("name", flat=True)[:20])
        hint = f"The projects are: {known}." if known else "`ingest` makes the first."
        raise Refusal(f"There is no project named {name!r}. {hint}")
    return project


def existing_or_new(*, name: str, encoder: str = "") -> Project:
    if not name:
        raise Refusal("The project needs a name.")

    project = find_project(name)
    if project is None:
        return create_project(name=name, encoder=encoder)

    if encoder and encoder_name(encoder) != project.encoder:
        raise Refusal(f"{project.name} uses the encoder {project.encoder}. The command `encoder` changes it.")
    return project


def free_name(wish: str) -> str:
    """A valid name like `wish` that no project has."""
    stem = re.sub(r"[^\w .()-]+", "-", wish).strip(" .()-")[:70] or "imagery"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if not Project.objects.filter(name__iexact=name).exists())
