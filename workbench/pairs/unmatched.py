"""The files that are in no pair, each with its cause."""

from collections.abc import Collection
from itertools import batched

from django.db.models import QuerySet

from retrieval.wording import _
from workbench.catalog.models import File
from workbench.catalog.vector_sets import ROWS_IN_A_QUERY
from workbench.projects.models import Project

NO_PARTNER = _("It has no partner: no file of its name in the other folder, no row in a table of pairs, and no place.")
NO_COMMON_CHIP = _("Its partner cannot be read, or has no chip of the same ground.")
NO_DATE = _("It has no date. Put one in its name, or give one in a table, and match again.")
NO_OTHER_DATE = _("No scene of another date, and of a similar resolution, lies over it.")
CAUSES = (NO_PARTNER, NO_COMMON_CHIP, NO_DATE, NO_OTHER_DATE)


def unmatched_files(project: Project) -> QuerySet[File]:
    return File.objects.filter(archive__project=project, problem__in=CAUSES).select_related("archive")


def note_unmatched(
    project: Project, *, paired: Collection[int], coupled: Collection[int], dated: Collection[int]
) -> None:
    """Of the files that have been read. The others are given by their ids."""
    read = File.objects.filter(archive__project=project, state=File.State.READY)
    aligned = set(read.filter(alignment__isnull=False).values_list("id", flat=True))

    def cause(file: int) -> str:
        if file in coupled or file not in aligned:
            return NO_COMMON_CHIP if file in coupled else NO_PARTNER
        return NO_OTHER_DATE if file in dated else NO_DATE

    causes = {file: cause(file) for file in read.values_list("id", flat=True) if file not in paired}
    read.filter(problem__in=CAUSES).update(problem="")
    for words in CAUSES:
        for some in batched((file for file in causes if causes[file] == words), ROWS_IN_A_QUERY, strict=False):
            read.filter(id__in=some).update(problem=words)
