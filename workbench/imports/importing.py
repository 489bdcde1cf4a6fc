"""Takes a file in, or says what that would do."""

from collections.abc import Sequence
from itertools import islice

from django.utils.translation import gettext_noop

from retrieval.errors import InputError
from retrieval.tables.cells import tidy
from retrieval.wording import _, about, cleaned
from workbench.catalog.vector_sets import vector_set_of
from workbench.errors import Refusal
from workbench.imports.labels import DISPUTED, NEW
from workbench.imports.locating import find_placed
from workbench.imports.matching import Found, find_named
from workbench.imports.readers import read
from workbench.imports.readers.folders import read_names
from workbench.imports.readers.readings import Reading, Subject
from workbench.imports.taking import Report, Request, Taking
from workbench.imports.topics import Topics
from workbench.jobs.progress import Progress
from workbench.projects.changes import log_change

READING = gettext_noop("Reading the file")
MISSES_KEPT = 200


def run_import(request: Request, progress: Progress) -> Report:
    progress.report(READING)
    try:
        reading = _read(request)
    except (InputError, Refusal) as error:
        raise Refusal(about(request.name, cleaned(str(error), tidy))) from error

    found = _find(request, reading)
    items = [() if isinstance(one, str) else one for one in found]
    topics = Topics(
        request.project, [topic for topic, rows in reading.said.items() if any(items[row.subject] for row in rows)]
    )
    work = Taking(request, reading, items, progress)
    report = {
        **{"kind": reading.kind, "notes": reading.notes, "items": len({item for own in items for item in own})},
        "passed_over": [{"what": what, "count": count} for what, count in reading.passed_over.items() if count],
        **_misses(reading, found),
        "queries": work.take_answers(topics),
        "splits": len({item for subject in reading.splits for item in items[subject]}),
        "captions": work.take_captions(),
    }

    if not request.dry_run and (report["captions"][NEW] or any(row[NEW] or row[DISPUTED] for row in report["queries"])):
        log_change(request.project.id, gettext_noop("Imported %(name)s."), name=request.name)
    return report


def _read(request: Request) -> Reading:
    project, options = request.project, request.options
    if request.paths:
        reading = read(request.paths, options, of_pairs=project.of_pairs)
    else:
        names = project.items.filter(retired=False).values_list("name", flat=True).iterator()
        reading = read_names((Subject((name,)) for name in names), options, of_pairs=project.of_pairs)

    if not (reading.said or reading.texts or reading.splits):
        passed = next(iter(reading.passed_over), None)
        raise InputError(
            _("It has no labels or captions. Passed over: %(what)s.", what=passed)
            if passed
            else _("It has no labels or captions.")
        )
    return reading


def _find(request: Request, reading: Reading) -> list[Found]:
    project, subjects = request.project, list(reading.subjects)
    wanted = project.items.filter(retired=False).values_list("name", flat=True).first()
    if wanted is None:
        raise Refusal(_("The project has no images yet. Add them first."))

    is_placed = reading.is_placed
    found = (
        find_placed(vector_set_of(project), subjects, days=request.options.days)
        if is_placed
        else find_named(project, subjects)
    )
    if all(isinstance(one, str) for one in found):
        first = about(_name_of(subjects[0]), found[0])
        hint = "" if is_placed else _("The project’s names are like %(name)s.", name=wanted)
        raise Refusal(
            _("Nothing in %(name)s fits the project. %(first)s %(hint)s", name=request.name, first=first, hint=hint)
        )
    return found


def _misses(reading: Reading, found: Sequence[Found]) -> Report:
    missed = [
        (subject, cause) for subject, cause in zip(reading.subjects, found, strict=True) if isinstance(cause, str)
    ]
    first = [{"name": _name_of(subject), "cause": cause} for subject, cause in islice(missed, MISSES_KEPT)]
    return {"unmatched": len(missed), "misses": first}


def _name_of(subject: Subject) -> str:
    return tidy(subject.names[0])[:200] or _("Line %(line)s", line=subject.names[-1])
