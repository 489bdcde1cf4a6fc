"""Adds a project's tables, reads them another way, puts them to use and removes them."""

import uuid
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import shapely
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Max
from django.utils.translation import gettext_noop

from retrieval.tables.formats import check_bytes
from retrieval.tables.roles import ZONES
from retrieval.wording import _, packed
from workbench.catalog.outlines import set_outlines
from workbench.errors import Refusal
from workbench.projects.changes import log_change
from workbench.projects.models import Project
from workbench.tables.lookup import rows_of
from workbench.tables.models import Content, Original, Table
from workbench.tables.previews import Examined, examine, require_ready


def upload_table(
    *,
    project: Project,
    files: Sequence[UploadedFile],
    replaces: int | None = None,
    in_use: bool = False,
    **choices: Any,
) -> Table:
    check_bytes(sum(file.size or 0 for file in files))
    old = project.tables.filter(id=replaces).first() if replaces else None
    if replaces and not old:
        raise Refusal(_("The project has no table %(id)s to replace.", id=replaces))

    # How the old file wrote its dates and numbers says nothing of the new one, so that is asked again.
    inherited = {"kind": old.kind, "columns": old.choices.get("columns", {})} if old else {}
    examined = examine({str(file.name): file.read() for file in files}, inherited | choices)
    if (
        old
        and "sheet" not in choices
        and old.preview["sheet"] in set(examined.preview["sheets"]) - {examined.preview["sheet"]}
    ):
        examined = examine(examined.files, examined.choices | {"sheet": old.preview["sheet"]})
    return add_table(project=project, examined=examined, replaces=old, in_use=in_use)


@transaction.atomic
def add_table(
    *, project: Project, examined: Examined, in_use: bool, replaces: Table | None = None, archive_id: int | None = None
) -> Table:
    table = Table(project=project, name=examined.name, sha256=examined.sha256, replaces=replaces)
    table.archive_id = archive_id or (replaces.archive_id if replaces else None)
    _store(table, examined)
    Original.objects.bulk_create(Original(table=table, name=name, data=data) for name, data in examined.files.items())
    return use_table(table) if in_use else table


def change_table(table: Table, *, in_use: bool = False, may_draft: bool = False, **changes: Any) -> Table:
    """Reads it again. A change that would leave a table in use unreadable is refused, or else made to a new draft."""
    examined = None
    if changes:
        originals = {original.name: bytes(original.data) for original in table.originals.all()}
        examined = examine(originals, _changed(table, changes))
        check_columns(examined, changes.get("columns", {}))
        if table.in_use and examined.rows is None:
            return add_table(project=table.project, examined=examined, in_use=not may_draft, replaces=table)

    with transaction.atomic():
        table = _locked(table)
        if examined:
            _store(table, examined)
            _cut_if_it_did(table)
        if examined and table.in_use:
            log_change(table.project_id, gettext_noop("Changed how the table %(name)s is read."), name=table.name)
        return use_table(table) if in_use else table


def check_columns(examined: Examined, columns: Mapping[str, Any]) -> None:
    known = [column["name"] for column in examined.preview["columns"]]
    if unknown := set(columns) - set(known):
        raise Refusal(
            _(
                "There is no column %(name)s. The columns are %(known)s.",
                name=repr(min(unknown)),
                known=", ".join(known[:20]),
            )
        )


@transaction.atomic
def use_table(table: Table) -> Table:
    """It takes the place of the table that it replaces, and of itself if it was added before."""
    table = _locked(table)
    if table.in_use:
        return table
    require_ready(table.name, table.shown_preview)

    others = table.project.tables.exclude(id=table.id)
    same = others.filter(sha256=table.sha256, archive=table.archive_id, turn__isnull=False)
    gone = [
        *filter(None, [table.replaces]),
        *(one for one in same if one.preview["sheet"] == table.preview["sheet"]),
    ]

    last = others.aggregate(last=Max("turn"))["last"] or 0
    table.turn = table.replaces.turn if table.replaces and table.replaces.in_use else last + 1
    table.cuts_chips, table.replaces = any(one.cuts_chips for one in gone), None
    table.save()
    others.filter(id__in=[one.id for one in gone]).delete()
    log_change(table.project_id, gettext_noop("Put the table %(name)s to use."), name=table.name)
    _cut_if_it_did(table)
    return table


@transaction.atomic
def remove_table(table: Table) -> None:
    stop_cutting(table := _locked(table))
    table.delete()
    if table.in_use:
        log_change(table.project_id, gettext_noop("Removed the table %(name)s."), name=table.name)


@transaction.atomic
def cut_by_polygons(table: Table) -> Table:
    """Polygons of one name make one chip."""
    table = _locked(table)
    if not (table.in_use and table.kind == ZONES and table.preview["polygons"]):
        raise Refusal(_("Only a table of zones that is in use, and has polygons, can cut chips."), status=409)

    rows, polygons = rows_of(table), defaultdict(list)
    for name, polygon in zip(rows.names, rows.geometries, strict=True):
        if polygon:
            polygons[name].append(polygon)
    set_outlines(project=table.project, outlines={name: shapely.union_all(parts) for name, parts in polygons.items()})

    table.project.tables.update(cuts_chips=False)
    table.cuts_chips = True
    log_change(table.project_id, gettext_noop("Cut the chips by the polygons of %(name)s."), name=table.name)
    table.save()
    return table


@transaction.atomic
def stop_cutting(table: Table) -> Table:
    table = _locked(table)
    if table.cuts_chips:
        set_outlines(project=table.project, outlines={})
        table.cuts_chips = False
        log_change(table.project_id, gettext_noop("Cut the chips into squares again."))
        table.save()
    return table


def _cut_if_it_did(table: Table) -> None:
    if table.cuts_chips:
        cut_by_polygons(table)


def _locked(table: Table) -> Table:
    """As it stands now. A project's tables change one at a time."""
    Project.objects.select_for_update(no_key=True).get(id=table.project_id)
    found = Table.objects.filter(id=table.id).first()
    if found is None:
        raise Refusal(_("This table has been removed or replaced."), status=409)
    return found


def _changed(table: Table, changes: Mapping[str, Any]) -> dict[str, Any]:
    is_same_sheet = changes.get("sheet", table.preview["sheet"]) == table.preview["sheet"]
    kept = table.choices if is_same_sheet else {}

    columns = dict(kept.get("columns", {}))
    for name, said in changes.get("columns", {}).items():
        columns[name] = {**columns.get(name, {}), **said}
    return {**kept, **changes, "columns": columns}


def _store(table: Table, examined: Examined) -> None:
    table.choices, table.preview, table.version = examined.choices, packed(examined.preview), uuid.uuid4()
    table.save()
    Content.objects.filter(table=table).delete()
    if examined.rows:
        Content.objects.create(table=table, data=examined.rows.pack())
