from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.http import require_POST

from retrieval.tables.cells import as_text
from retrieval.tables.columns import TYPES
from retrieval.tables.formats import FORMATS, SUFFIXES
from retrieval.tables.roles import FILE, FILES, NAME, OBSERVATIONS, ROLES, ZONES
from workbench.inputs import validated
from workbench.projects.access import project_for
from workbench.projects.models import Role
from workbench.tables.access import table_for
from workbench.tables.models import Table
from workbench.tables.serializers import ChoicesInput, TableInput
from workbench.tables.tables import change_table, cut_by_polygons, remove_table, stop_cutting, upload_table, use_table
from workbench.tables.unmatched import unmatched_in
from workbench.wording import translated

KINDS = {
    FILES: gettext_lazy("Attributes of files"),
    ZONES: gettext_lazy("Zones or fields"),
    OBSERVATIONS: gettext_lazy("Observations"),
}
ACCEPTED = ",".join(filter(None, SUFFIXES))


def tables(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.ADMIN)
    if request.method == "POST":
        given = {**request.POST.dict(), "files": request.FILES.getlist("files")}
        return redirect("table", upload_table(project=found, **validated(TableInput, given)).id)

    listed = sorted(found.tables.order_by("id"), key=lambda one: (not one.in_use, one.turn))
    context = {"project": found, "tables": [(one, KINDS[one.kind]) for one in listed]}
    return render(request, "tables/tables.html", context | {"accepted": ACCEPTED, "formats": translated(FORMATS)})


def table(request: HttpRequest, table: int) -> HttpResponse:
    found = table_for(request, table)
    if request.method == "POST":
        found = change_table(found, may_draft=True, **validated(ChoicesInput, _changes(found, request.POST)))
        if "use" in request.POST:
            messages.success(request, gettext("%(name)s is in use.") % {"name": use_table(found).name})
        return redirect("table", found.id)

    preview = found.shown_preview
    context = {
        **{"project": found.project, "table": found, "preview": preview, "unmatched": unmatched_in(found)},
        **{"kinds": KINDS, "types": TYPES, "accepted": ACCEPTED},
        "roles": [role for role in ROLES if role != (NAME if found.kind == FILES else FILE)],
        "questions": [(question, found.choices.get(question["field"])) for question in preview["questions"]],
        "rows": [
            (row, list(zip(preview["columns"], map(as_text, row["cells"]), strict=True)))
            for row in preview["first_rows"]
        ],
        "has_places": any(row["place"] for row in preview["first_rows"]),
    }
    return render(request, "tables/table.html", context)


@require_POST
def remove(request: HttpRequest, table: int) -> HttpResponse:
    found = table_for(request, table)
    remove_table(found)
    return redirect("tables", found.project.name)


@require_POST
def chips(request: HttpRequest, table: int) -> HttpResponse:
    found = table_for(request, table)
    (stop_cutting if "undo" in request.POST else cut_by_polygons)(found)
    return redirect("imagery", found.project.name)


def _changes(table: Table, form: QueryDict) -> dict[str, Any]:
    """Only what differs from the page as it was shown, so that the rest is still suggested."""
    shown = {"dates": None, "decimal": None, "crs": "", **table.choices, "kind": table.kind}
    if (sheet := form.get("sheet")) not in (None, table.preview["sheet"]):
        return {"sheet": sheet}

    changes: dict[str, Any] = {
        name: form[name] for name in ("kind", "dates", "decimal", "crs") if form.get(name, shown[name]) != shown[name]
    }
    for position, column in enumerate(table.preview["columns"]):
        said = {part: form.get(f"{part}-{position}", column[part]) for part in ("role", "type")}
        if changed := {part: word for part, word in said.items() if word != column[part]}:
            changes.setdefault("columns", {})[column["name"]] = changed
    return changes
