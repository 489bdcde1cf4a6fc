from django.http import FileResponse
from django.utils.translation import gettext
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench import storage
from workbench.downloads import DownloadView
from workbench.errors import Refusal
from workbench.exports.exporting import export_for, remove_export, start_export
from workbench.exports.previews import preview_of
from workbench.exports.serializers import ExportInput, ExportOutput, ExportPreviewOutput, selection_in
from workbench.paging import ListView, paged_reply
from workbench.projects.access import person_of, project_for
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
        selection = selection_in(project_for(request, project, Role.ADMIN), request.data)
        return Response(ExportOutput(start_export(selection, author=person_of(request))).data, status=202)


class Previews(APIView):
    @extend_schema(request=ExportInput, responses=ExportPreviewOutput)
    def post(self, request: Request, project: str) -> Response:
        """Counts what such an export would hold, before splits are dealt. For admins."""
        selection = selection_in(project_for(request, project, Role.ADMIN), request.data)
        return Response(ExportPreviewOutput(preview_of(selection)).data)


class OneExport(APIView):
    @extend_schema(responses=ExportOutput)
    def get(self, request: Request, export: int) -> Response:
        """An export and its job. For admins."""
        return Response(ExportOutput(export_for(request, export)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, export: int) -> Response:
        """Deletes an export and its file. For admins."""
        remove_export(export_for(request, export))
        return Response(status=204)


class Download(DownloadView):
    @extend_schema(responses={(200, "application/octet-stream"): bytes})
    def get(self, request: Request, export: int) -> FileResponse:
        """An export's file. For admins."""
        found = export_for(request, export)
        if found.labels is None:
            raise Refusal(gettext("This export is not finished."), status=409)
        if not storage.pull(found.path).exists():
            raise Refusal(gettext("This export's file was deleted. Make a new export."), status=410)
        return FileResponse(found.path.open("rb"), as_attachment=True, content_type="application/octet-stream")
