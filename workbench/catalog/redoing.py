"""Changes how a project's rasters are cut or coloured, and ingests them again. No label is lost."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext_noop

from retrieval.imagery.chips import look_at
from retrieval.imagery.pictures import as_jpeg
from retrieval.imagery.rendering import Rendering, suggest_rendering
from retrieval.wording import _
from workbench.catalog.archives import start_ingest
from workbench.catalog.images import raster_of
from workbench.catalog.models import Archive, Cutting, File, Item, Sensor
from workbench.catalog.thumbnails import THUMBNAIL_SIDE
from workbench.errors import Refusal
from workbench.projects.changes import log_change
from workbench.projects.models import Project

SCENES_SAMPLED = 12


@transaction.atomic
def set_cutting(*, project: Project, **choices: int | str) -> Cutting:
    """`choices` are fields of `Cutting`. Those that are left out stay as they are."""
    cutting = Cutting.of(project)
    changed = {name: value for name, value in choices.items() if getattr(cutting, name) != value}
    if changed:
        cutting = Cutting.objects.update_or_create(project=project, defaults=changed)[0]
        cut_again(project)
        settings = ", ".join(f"{name} {value}" for name, value in changed.items())
        log_change(project.id, gettext_noop("Changed the chips: %(settings)s."), settings=settings)
    if "most_megapixels" in changed:
        _cut_photos(project, cutting)
    return cutting


def cut_again(project: Project) -> None:
    _ingest_again(project, Q(items__chip__scene__sensor__isnull=False) | Q(state=File.State.SKIPPED))


@transaction.atomic
def set_rendering(sensor: Sensor, rendering: Rendering) -> None:
    if str(rendering) != sensor.rendering:
        sensor.rendering = str(rendering)
        sensor.save(update_fields=["rendering"])
        log_change(sensor.project_id, gettext_noop("Changed the colours of %(name)s."), name=sensor.name)
        _ingest_again(sensor.project, Q(items__chip__scene__sensor=sensor))


def rendering_from(
    sensor: Sensor, *, bands: Sequence[str], low: Sequence[float], high: Sequence[float], gamma: float
) -> Rendering:
    """Without `low` and `high`, the stretch is measured on some of the sensor's scenes."""
    chosen = tuple(band.upper() for band in bands)
    if unknown := set(chosen) - set(sensor.bands):
        raise Refusal(
            _("There is no band %(name)s. The bands are %(known)s.", name=min(unknown), known=", ".join(sensor.bands))
        )
    if low:
        return Rendering(chosen, tuple(low), tuple(high), gamma)

    one_of_each_file = {item.file_id: item for item in _items(sensor)[:500]}
    return suggest_rendering(map(raster_of, list(one_of_each_file.values())[:SCENES_SAMPLED]), chosen)


def preview(sensor: Sensor, rendering: Rendering, *, place: float) -> bytes:
    """One of the sensor's chips, from `place` 0 for the first to 1 for the last."""
    items = _items(sensor)
    item = items[int(place * (items.count() - 1))]
    return as_jpeg(look_at(raster_of(item), item.chip.cut, rendering).image, side=THUMBNAIL_SIDE)


def _items(sensor: Sensor) -> QuerySet[Item]:
    items = Item.windows.filter(chip__scene__sensor=sensor, retired=False)
    if not items.exists():
        raise Refusal(_("This sensor has no chips to show."), status=409)
    return items.select_related("file__archive", "chip__scene").order_by("id")


def _cut_photos(project: Project, cutting: Cutting) -> None:
    """Those that are now too large, and those that were stored before their world files were read."""
    photos = project.scenes.filter(sensor=None)
    photos.update(keeps_cut=False)
    large = photos.filter(width__gt=cutting.most_megapixels * 10**6 / F("height"))
    _ingest_again(project, Q(items__chip__scene__in=large) | ~Q(parts=[]))


def _ingest_again(project: Project, which: Q) -> None:
    # A scene that is half done, or whose windows were all empty so far, starts again too.
    under_way = Q(state=File.State.PENDING)
    files = File.objects.filter(id__in=File.objects.filter(which | under_way, archive__project=project).values("id"))

    for archive in Archive.objects.filter(id__in=files.values("archive_id")):
        start_ingest(project=project, path=archive.location)
    # Skipped files are the listing's to try again, and a scene with a given vector stays as it was encoded.
    given = Item.windows.filter(project=project, retired=False, chip__vectors__given=True).values("file_id")
    files.exclude(state=File.State.SKIPPED).exclude(id__in=given).update(state=File.State.PENDING, windows_done=0)
