from django.http import FileResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.downloads import DownloadView
from workbench.errors import Refusal
from workbench.exports.exporting import start_export
from workbench.exports.models import Export
from workbench.exports.serializers import ExportInput, ExportOutput
from workbench.inputs import validated
from workbench.paging import ListView, paged_reply
from workbench.projects.access import person_of, project_for, require
from workbench.projects.models import Role


class Exports(ListView):
    @extend_schema(responses=ExportOutput(many=True))
    def get(self, request: Request, project: str) -> Response:
        """The project's exports. For admins."""
        exports = project_for(request, project, Role.ADMIN).exports.select_related("job")
        return paged_reply(request, exports, ExportOutput)

    @extend_schema(request=ExportInput, responses={202: ExportOutput})
    def post(self, request: Request, project: str) -> Response:
        """Starts an export. Ask for it by its id until it has a `download`. For admins."""
        found = project_for(request, project, Role.ADMIN)
        export = start_export(project=found, author=person_of(request), **validated(ExportInput, request.data))
        return Response(ExportOutput(export).data, status=202)


class OneExport(APIView):
    @extend_schema(responses=ExportOutput)
    def get(self, request: Request, export: int) -> Response:
        """An export and its job. For admins."""
        return Response(ExportOutput(_export_for(request, export)).data)


class Download(DownloadView):
    @extend_schema(responses={(200, "application/octet-stream"): bytes})
    def get(self, request: Request, export: int) -> FileResponse:
        """An export's file. For admins."""
        found = _export_for(request, export)
        if found.labels is None:
            raise Refusal(gettext("This export is not finished."), status=409)
        if not found.path.exists():
            raise Refusal(gettext("This export's file was deleted. Make a new export."), status=410)
        return FileResponse(found.path.open("rb"), as_attachment=True, content_type="application/octet-stream")


def _export_for(request: Request, export_id: int) -> Export:
    export = get_object_or_404(Export.objects.select_related("job"), id=export_id)
    require(request, export.project_id, Role.ADMIN)
    return export
