"""What search asks of a project's reports, and of their reader."""

from collections.abc import Hashable
from datetime import date
from functools import lru_cache

from django.utils import timezone

from retrieval.context.conditions import Conditions
from retrieval.context.records import Sighting
from retrieval.reports import searches
from workbench.catalog.models import File, Scene, VectorSet
from workbench.reports.models import Mention, edited
from workbench.reports.reading import bring_up_to_date
from workbench.tables import lookup as tables
from workbench.thesaurus.lookup import reader_of

MAX_THINGS = 500


def read_search(project_id: int, text: str, *, keeps_verbs: bool = False) -> tuple[str, Conditions]:
    """The words that say what to look for, and the dates, zones, attributes and bounds around them."""
    reader, today = reader_of(project_id), timezone.now().date()
    return searches.read_search(text, reader, today, lambda: _imaged(project_id), keeps_verbs=keeps_verbs)


def sightings(project_id: int, text: str) -> list[Sighting]:
    """The sentences that say that what the text seeks was seen."""
    if not bring_up_to_date(project_id):
        return []

    seen = Mention.objects.filter(project_id=project_id, seen=True, dropped=False)
    keys = searches.things_sought(text, seen.order_by().values_list("key", flat=True).distinct(), reader_of(project_id))
    mentions = seen.filter(key__in=keys[:MAX_THINGS])
    rows = mentions.values_list("sentence__report__name", "sentence__text", "read", "edits")
    return [
        Sighting(report, sentence, Conditions.from_json(conditions))
        for report, sentence, read, edits in rows
        if (conditions := edited(read, edits))
    ]


def _imaged(project_id: int) -> list[date]:
    imagery = VectorSet.objects.filter(project_id=project_id).values_list("uid", "revision").first()
    return _days_with_imagery(project_id, imagery, tables.revision(project_id))


@lru_cache(maxsize=16)
def _days_with_imagery(project_id: int, *revisions: Hashable) -> list[date]:
    taken = Scene.objects.filter(project_id=project_id, taken__isnull=False).values_list("taken", flat=True).distinct()
    files = File.objects.filter(archive__project_id=project_id).values_list("id", "archive__prefix", "path")
    records = tables.file_records(project_id, [(file, prefix or "", path) for file, prefix, path in files])
    return sorted({moment.date() for moment in taken if moment} | {one.day for one in records.values() if one.day})
