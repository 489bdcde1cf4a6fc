"""What a project's tables in use say, kept in this process's memory until they change."""

import threading
from collections.abc import Hashable, Sequence
from functools import cached_property, lru_cache

from django.db.models import Count, Max, QuerySet

from retrieval.change.folders import couples_in
from retrieval.context.records import Record, Vocabulary
from retrieval.tables.combining import merged, spelt_alike, vocabulary_of, zone_records
from retrieval.tables.matching import KnownFile, Matches, match_files
from retrieval.tables.roles import FILES, OBSERVATIONS, ZONES
from retrieval.tables.rows import Rows
from workbench.catalog.listing import GONE
from workbench.catalog.models import Archive, File
from workbench.tables.models import Content, Table


def revision(project_id: int) -> Hashable:
    """Changes whenever an answer here could, other than by new imagery."""
    return tuple(_in_use(project_id).values_list("version", flat=True))


def file_records(project_id: int, files: Sequence[tuple[int, str, str]]) -> dict[int, Record]:
    """`files` has each one's id, prefix and path. Names are matched against all the project's files, and not
    these alone, since a name that also fits another file means neither."""
    records: dict[int, Record] = {}
    for rows, matches in _known(project_id).matched():
        for file, prefix, path in files:
            if (row := matches.row_of.get(file)) is not None:
                record = rows.record(row, name=prefix + path)
                records[file] = merged(records[file], record) if file in records else record
    return records


def zones(project_id: int) -> list[Record]:
    return _known(project_id).zones


def observations(project_id: int) -> list[list[Record]]:
    return [rows.records() for _, rows in _known(project_id).of_kind(OBSERVATIONS)]


def vocabulary(project_id: int) -> Vocabulary:
    return _known(project_id).vocabulary


def rows_of(table: Table) -> Rows:
    return Rows.unpack(Content.objects.get(table=table).data)


def known_files(project_id: int, archive_id: int | None = None, *, with_pairs: bool = True) -> list[KnownFile]:
    """`with_pairs` lets the name of a pair from folders stand for its later file."""
    known: list[KnownFile] = []
    for archive in Archive.objects.filter(project_id=project_id, **({"id": archive_id} if archive_id else {})):
        prefix, folder = archive.prefix or "", archive.location.as_posix()
        ids = dict(archive.files.exclude(problem=GONE).values_list("path", "id").iterator())
        if with_pairs and archive.project.of_pairs:
            ids = {name: ids[after] for name, (_before, after) in couples_in(ids).items()} | ids
        known += (KnownFile(file, prefix + path, folder, path) for path, file in ids.items())
    return known


class _Known:
    """One revision of one project's tables."""

    def __init__(self, project_id: int) -> None:
        self._project_id, self._lock = project_id, threading.Lock()
        # One query, so that a table that is removed meanwhile is either whole or absent.
        contents = Content.objects.filter(table__in=_in_use(project_id)).select_related("table").order_by("table__turn")
        self._tables = [content.table for content in contents]
        self._rows = spelt_alike([Rows.unpack(content.data) for content in contents])
        self.revision = tuple(table.version for table in self._tables)
        self._signs: Hashable = None
        self._files_revision: Hashable = None

    def of_kind(self, kind: str) -> list[tuple[Table, Rows]]:
        return [(table, rows) for table, rows in zip(self._tables, self._rows, strict=True) if table.kind == kind]

    @cached_property
    def zones(self) -> list[Record]:
        return zone_records([rows for _, rows in self.of_kind(ZONES)])

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return vocabulary_of(self._rows, self.zones)

    def matched(self) -> list[tuple[Rows, Matches]]:
        """A folder's files are all listed before the first is read, so this is seldom done again."""
        tables = self.of_kind(FILES)
        if not tables:
            return []

        with self._lock:
            signs = _signs_of_listing(self._project_id)
            if signs != self._signs and (now := _files_revision(self._project_id)) != self._files_revision:
                files = {scope: known_files(self._project_id, scope) for scope in {one.archive_id for one, _ in tables}}
                self._matched = [(rows, match_files(rows.names, files[one.archive_id])) for one, rows in tables]
                self._files_revision = now
            self._signs = signs
            return self._matched


class _Kept:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.known: _Known | None = None


def _known(project_id: int) -> _Known:
    kept, now = _kept(project_id), revision(project_id)
    with kept.lock:
        if kept.known is None or kept.known.revision != now:
            kept.known = _Known(project_id)
        return kept.known


@lru_cache(maxsize=8)
def _kept(project_id: int) -> _Kept:
    return _Kept()


def _in_use(project_id: int) -> QuerySet[Table]:
    return Table.objects.filter(project_id=project_id, turn__isnull=False).order_by("turn")


def _archives(project_id: int) -> QuerySet[Archive]:
    return Archive.objects.filter(project_id=project_id).order_by("id")


def _signs_of_listing(project_id: int) -> Hashable:
    """Costs the same for any number of files, so that a claim can afford it. Another project's files change it too."""
    archives = _archives(project_id).values_list("prefix", "path", "listed", "project__vector_set__vacancy_revision")
    return tuple(archives), File.objects.aggregate(last=Max("id"))["last"]


def _files_revision(project_id: int) -> Hashable:
    archives = tuple(_archives(project_id).values_list("id", "prefix", "path", "project__of_pairs"))
    files = File.objects.filter(archive__in=[archive for archive, *_ in archives])
    gone = files.filter(state=File.State.SKIPPED, problem=GONE)
    return archives, *(tuple(some.aggregate(Count("id"), Max("id")).values()) for some in (files, gone))
