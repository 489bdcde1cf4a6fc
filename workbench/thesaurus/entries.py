"""Changes a project's thesaurus."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import IO, Any

from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_noop
from rest_framework.exceptions import ValidationError

from retrieval.phrases import key_of
from retrieval.reports.glossaries import read_glossary
from retrieval.wording import _
from workbench.errors import Refusal, describe
from workbench.inputs import validated
from workbench.projects.access import require
from workbench.projects.changes import log_change
from workbench.projects.models import Project, Role
from workbench.thesaurus.models import Edition, Entry
from workbench.thesaurus.serializers import MAX_SYNONYMS, EntryInput

MAX_ENTRIES = 20_000
MAX_BYTES = 16 * 2**20
TOO_MANY = _("A thesaurus holds at most %(most)s terms.", most=f"{MAX_ENTRIES:,}")


@dataclass(frozen=True)
class Added:
    added: int
    extended: int


def add_entries(project: Project, given: Sequence[dict[str, Any]]) -> Added:
    """A term that is there already gains the new synonyms, and loses none."""
    with _changing(project.id):
        entries = {entry.key: entry for entry in project.entries.all()}
        before = {key: entry.plain for key, entry in entries.items()}
        for fields in given:
            key = key_of(fields["term"])
            entry = entries.setdefault(key, Entry(project=project, term=fields["term"], key=key))
            entry.synonyms = _distinct(entry.term, [*entry.synonyms, *fields["synonyms"]])
            entry.circumstances = fields["circumstances"] or entry.circumstances
        if len(entries) > MAX_ENTRIES:
            raise Refusal(TOO_MANY)

        extended = [entries[key] for key, plain in before.items() if entries[key].plain != plain]
        Entry.objects.bulk_update(extended, ["synonyms", "circumstances"], batch_size=200)
        Entry.objects.bulk_create(entry for key, entry in entries.items() if key not in before)
        log_change(
            project.id,
            gettext_noop("Added to the thesaurus: %(terms)s."),
            terms=", ".join(fields["term"] for fields in given),
        )
    return Added(len(entries) - len(before), len(extended))


def import_entries(project: Project, *, file: IO[bytes]) -> Added:
    return add_entries(project, read_entries(file))


def read_entries(file: IO[bytes]) -> list[dict[str, Any]]:
    data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise Refusal(_("A thesaurus's file is at most %(most)s MB.", most=MAX_BYTES >> 20))

    entries = []
    for line, entry in read_glossary(data, file.name):
        try:
            entries.append(validated(EntryInput, asdict(entry)))
        except ValidationError as error:
            raise Refusal(_("Line %(line)s, %(cause)s", line=line, cause=describe(error))) from None
        if len(entries) > MAX_ENTRIES:
            raise Refusal(TOO_MANY)
    return entries


def change_entry(entry: Entry, *, term: str, synonyms: list[str], circumstances: str) -> None:
    with _changing(entry.project_id):
        if Entry.objects.filter(project_id=entry.project_id, key=key_of(term)).exclude(id=entry.id).exists():
            raise Refusal(_("The term %(term)s has an entry already.", term=term))

        entry.term, entry.key = term, key_of(term)
        entry.synonyms, entry.circumstances = _distinct(term, synonyms), circumstances
        entry.save()
        log_change(entry.project_id, gettext_noop("Changed the thesaurus's entry %(term)s."), term=term)


def remove_entry(entry: Entry) -> None:
    with _changing(entry.project_id):
        entry.delete()
        log_change(entry.project_id, gettext_noop("Removed %(term)s from the thesaurus."), term=entry.term)


def entry_for(request: HttpRequest, entry_id: int) -> Entry:
    entry = get_object_or_404(Entry.objects.select_related("project"), id=entry_id)
    require(request, entry.project_id, Role.EXPERT)
    return entry


@contextmanager
def _changing(project_id: int) -> Iterator[None]:
    """The revision is a time. A count would repeat itself in a database that was restored."""
    with transaction.atomic():
        edition = Edition.objects.select_for_update().get_or_create(project_id=project_id)[0]
        yield
        edition.revision = max(time.time_ns(), edition.revision + 1)
        edition.save()


def _distinct(term: str, synonyms: Sequence[str]) -> list[str]:
    first_spellings: dict[str, str] = {}
    for word in (term, *synonyms):
        first_spellings.setdefault(key_of(word), word)
    if len(first_spellings) > MAX_SYNONYMS + 1:
        raise Refusal(_("The term %(term)s would have more than %(most)s synonyms.", term=term, most=MAX_SYNONYMS))
    return list(first_spellings.values())[1:]
