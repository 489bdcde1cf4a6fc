"""Deletes a project with all that is its own. Imagery that it reads in place is never touched."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import CASCADE, Model
from django.utils import timezone
from django.utils.translation import gettext_noop

from retrieval.wording import _
from workbench import storage
from workbench.annotation.models import Label, Vote
from workbench.annotation.pools import pool_path
from workbench.catalog.models import Archive, Chip, VectorSet
from workbench.catalog.thumbnails import thumbnail_of
from workbench.catalog.uploads import uploads_of
from workbench.catalog.vector_files import places_of
from workbench.errors import Refusal
from workbench.files import files_in
from workbench.jobs.models import State
from workbench.jobs.queueing import STALLED_AFTER
from workbench.operations.backups.holdings import vector_files
from workbench.projects.changes import log_change
from workbench.projects.models import Person, Project
from workbench.reports.models import Report
from workbench.search.models import StoredIndex
from workbench.tables.models import Table
from workbench.versions.switching import forget_encoders


@dataclass(frozen=True)
class Loss:
    items: int
    queries: int
    labels: int
    votes: int
    captions: int
    tables: int
    reports: int
    models: int
    exports: int
    uploads: int  # files, of which the server may hold the only copy
    kept: list[str]  # the folders that are read in place


def loss_of(project: Project) -> Loss:
    uploads = _own_uploads(project)
    places = [archive.location for archive in project.archives.order_by("id")]
    return Loss(
        items=project.items.count(),
        queries=project.queries.count(),
        labels=Label.objects.filter(query__project=project).count(),
        votes=Vote.objects.filter(task__query__project=project).count(),
        captions=project.captions.count(),
        tables=Table.objects.filter(project=project).count(),
        reports=Report.objects.filter(project=project).count(),
        models=project.versions.count(),
        exports=project.exports.exclude(labels=None).count(),
        uploads=sum(len(storage.listing(folder) or list(files_in(folder))) for folder in uploads),
        kept=[str(place) for place in places if not any(map(place.is_relative_to, uploads))],
    )


def delete_project(project: Project, *, confirm: str) -> None:
    """Its rows go all or none, and its files only then."""
    if confirm.casefold() != project.name.casefold():
        raise Refusal(_("Nothing was deleted. To confirm, give the project’s name: %(name)s.", name=project.name))

    caches = _caches_of(project)
    with transaction.atomic():
        # Whoever writes to the project holds one of these.
        for locked in (
            Project.objects.filter(id=project.id),
            project.queries,
            VectorSet.objects.filter(project=project),
        ):
            list(locked.select_for_update().order_by("id").values_list("id"))
        if job := project.jobs.filter(state=State.RUNNING, touched__gt=timezone.now() - STALLED_AFTER).first():
            raise Refusal(_("A job is running: %(title)s. Cancel it, or wait for it.", title=job.title), status=409)

        places = _files_of(project)
        forget_encoders(project.versions.all())
        _delete_rows(project)
        log_change(None, gettext_noop("Deleted the project %(name)s."), name=project.name)

    storage.remove(*places)
    for place in caches:
        storage.remove_copy(place)


def _files_of(project: Project) -> list[Path]:
    return [
        *(place for file, _count in vector_files(project) for place in places_of(file)),
        *(version.folder for version in project.versions.all()),
        *(upload.folder for upload in project.imports.all()),
        *(export.path.parent for export in project.exports.all()),
        *(index.path for index in StoredIndex.objects.filter(vector_set__project=project)),
        *map(pool_path, project.queries.select_related("project__vector_set")),
        *_own_uploads(project),
    ]


def _delete_rows(project: Project) -> None:
    """A statement for each table. Django's own cascade would load every row, and stop at the protected ones."""
    Person.objects.filter(first_project=project).update(first_project=None)
    for model, path in reversed(_paths_to_a_project().items()):
        rows: Any = model._base_manager.filter(**{path: project.id})
        rows._raw_delete(rows.db)


def _paths_to_a_project() -> dict[type[Model], str]:
    """Each table that hangs on a project, after the one that it hangs on."""
    paths: dict[type[Model], str] = {Project: "id"}
    for parent in (queue := list(paths)):
        links: Any = parent._meta.get_fields(include_hidden=True)
        for link in links:
            is_child = link.auto_created and not link.concrete and not link.many_to_many
            if is_child and link.related_model not in paths and (not link.field.null or link.on_delete is CASCADE):
                paths[link.related_model] = f"{link.field.name}__{paths[parent]}"
                queue.append(link.related_model)
    return paths


def _own_uploads(project: Project) -> list[Path]:
    """Unless the site's owner has let another project read them."""
    folder = uploads_of(project.id)
    others = (archive.location for archive in Archive.objects.exclude(project=project))
    return [] if any(one.is_relative_to(folder) or folder.is_relative_to(one) for one in others) else [folder]


def _caches_of(project: Project) -> list[Path]:
    """They show its imagery. Map tiles cannot be told apart by project, and are drawn again when asked for."""
    chips = Chip.objects.filter(scene__project=project).select_related("scene").defer("footprint", "scene__properties")
    thumbnails = (
        filter(Path.exists, map(thumbnail_of, chips.iterator())) if (settings.HOME / "thumbnails").exists() else ()
    )
    return [*thumbnails, settings.HOME / "maps"]
