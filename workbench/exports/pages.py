from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from workbench.exports.exporting import start_export
from workbench.exports.serializers import ExportInput
from workbench.exports.writing import peoples_labels
from workbench.inputs import validated
from workbench.paging import newest_first
from workbench.projects.access import person_of, project_for
from workbench.projects.models import Role
from workbench.review.disputes import open_disputes
from workbench.teaching.standing import TAUGHT


def exports(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.ADMIN)
    if request.method == "POST":
        export = start_export(project=found, author=person_of(request), **validated(ExportInput, request.POST))
        return redirect(reverse("exports", args=[found.name], fragment=f"download-{export.id}"))

    page = newest_first(request, found.exports.select_related("job", "author"))
    context = {
        "project": found,
        "page": page,
        "is_busy": any(export.job.is_active for export in page.rows),
        "labels": peoples_labels(found).count(),
        "is_any_taught": found.queries.filter(**TAUGHT).exists(),
        "disputes": open_disputes(found).filter(match=None).count(),
        "doubted": peoples_labels(found).filter(disputed=True).count(),
    }
    return render(request, "exports/exports.html", context)
