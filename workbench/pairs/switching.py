"""Makes a project one of pairs or of single images, and takes a table of pairs."""

from collections.abc import Sequence

from django.db import transaction
from django.utils.translation import gettext_noop

from retrieval.change.lists import Row
from retrieval.wording import _
from workbench.catalog.archives import start_ingest
from workbench.catalog.items import note_changes
from workbench.catalog.models import Item, VectorSet
from workbench.errors import Refusal
from workbench.pairs.models import Listed
from workbench.pairs.unmatched import unmatched_files
from workbench.projects.changes import log_change
from workbench.projects.models import Project
from workbench.scales.switching import set_scales


def may_switch(project: Project) -> bool:
    """Labels and captions are of one kind of item, and mean nothing for the other."""
    return not (project.queries.exists() or project.captions.exists())


@transaction.atomic
def set_pairs(*, project: Project, of_pairs: bool, rows: Sequence[Row] | None = None) -> None:
    """Matches the files again, whatever has changed. `rows` take the place of the project's table of pairs."""
    if of_pairs != project.of_pairs:
        _switch(project, of_pairs)
    if rows is not None:
        project.listed_pairs.all().delete()
        Listed.objects.bulk_create((Listed(project=project, **row._asdict()) for row in rows), batch_size=1000)
        log_change(project.id, gettext_noop("Changed the table of pairs."))

    for archive in project.archives.all():
        start_ingest(project=project, path=archive.location)


def _switch(project: Project, of_pairs: bool) -> None:
    if not may_switch(project):
        raise Refusal(
            _("This project already has queries or captions. Add the imagery to a new project, and choose there."),
            status=409,
        )
    if of_pairs and VectorSet.objects.filter(project=project, scale_sets__is_on=True).exists():
        set_scales(project=project, on=())

    project.of_pairs = of_pairs
    project.save(update_fields=["of_pairs"])
    project.items.filter(kind=Item.Kind.PAIR).delete()
    Item.windows.filter(project=project).update(kind=Item.Kind.SIDE if of_pairs else Item.Kind.CHIP)
    unmatched_files(project).update(problem="")

    VectorSet.objects.filter(project=project).update(pair_count=0)
    note_changes(project.id)
    log_change(
        project.id, gettext_noop("Chose to compare dates.") if of_pairs else gettext_noop("Chose single images.")
    )
