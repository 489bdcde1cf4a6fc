from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_GET, require_POST

from labeling.formats import FORMATS
from workbench.captions.models import UNREVIEWED
from workbench.classes.members import class_sets_of
from workbench.classes.sets import free_queries
from workbench.errors import USER_ERRORS, describe
from workbench.exports.exporting import export_for, remove_export, start_export
from workbench.exports.previews import preview_of
from workbench.exports.serializers import MAX_LICENCE, selection_in
from workbench.paging import newest_first
from workbench.projects.access import person_of, project_for
from workbench.projects.models import Project, Role
from workbench.teaching.standing import TAUGHT

PURPOSES = {
    "": (_("Every label"), _("JSON Lines, for a script or another project")),
    "spreadsheet": (_("A spreadsheet"), _("A table that opens in Excel")),
    "gis": (_("GIS"), _("A layer for QGIS or ArcGIS")),
    "classifier": (_("A classifier"), _("Images with their classes, in splits")),
    "image_text": (_("An image-text model"), _("Images with what they show, in splits")),
}


def exports(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.ADMIN)
    if request.method == "POST":
        export = start_export(selection_in(found, request.POST), author=person_of(request))
        return redirect(reverse("exports", args=[found.name], fragment=f"download-{export.id}"))

    page = newest_first(request, found.exports.select_related("job", "author"))
    context = {"project": found, "page": page, "is_busy": any(export.job.is_active for export in page.rows)}
    if "HX-Request" not in request.headers:  # which asks only how the exports are getting on
        context |= _form(found) | _preview(found, {})
    return render(request, "exports/exports.html", context)


@require_GET
def preview(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.ADMIN)
    return render(request, "exports/preview.html", {"project": found, **_preview(found, request.GET)})


@require_POST
def remove(request: HttpRequest, export: int) -> HttpResponse:
    found = export_for(request, export)
    remove_export(found)
    return redirect("exports", found.project.name)


def _form(project: Project) -> dict[str, object]:
    return {
        "purposes": PURPOSES,
        "formats": [name for name, format in FORMATS.items() if project.of_pairs or not format.needs_pairs],
        "queries": free_queries(project),
        "class_sets": class_sets_of(project).order_by("id"),
        "has_unreviewed": project.captions.filter(UNREVIEWED).exists(),
        "is_any_taught": project.queries.filter(**TAUGHT).exists(),
        "max_licence": MAX_LICENCE,
    }


def _preview(project: Project, asked: object) -> dict[str, object]:
    try:
        selection = selection_in(project, asked)
    except USER_ERRORS as error:
        return {"problem": describe(error)}
    return {"choices": selection.choices, "preview": preview_of(selection)}
