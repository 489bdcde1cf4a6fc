from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.imports.serializers import ImportInput, ImportOutput, OptionsInput
from workbench.imports.uploads import import_for, run_again, start_import
from workbench.inputs import validated
from workbench.paging import ListView, paged_reply
from workbench.projects.access import person_of, project_for
from workbench.projects.models import Role


class Imports(ListView):
    parser_classes = [MultiPartParser]

    @extend_schema(responses=ImportOutput(many=True))
    def get(self, request: Request, project: str) -> Response:
        """The project's imports from the pages and the API. For admins."""
        imports = project_for(request, project, Role.ADMIN).imports.select_related("job")
        return paged_reply(request, imports, ImportOutput)

    @extend_schema(request=ImportInput, responses={202: ImportOutput})
    def post(self, request: Request, project: str) -> Response:
        """Starts to take in labels, votes or captions. Ask for it by its id until it has a `report`. For admins."""
        found = project_for(request, project, Role.ADMIN)
        started = start_import(project=found, author=person_of(request), **validated(ImportInput, request.data))
        return Response(ImportOutput(started).data, status=202)


class OneImport(APIView):
    @extend_schema(responses=ImportOutput)
    def get(self, request: Request, upload: int) -> Response:
        """An import, its job and its report. For admins."""
        return Response(ImportOutput(import_for(request, upload)).data)

    @extend_schema(request=OptionsInput, responses={202: ImportOutput})
    def post(self, request: Request, upload: int) -> Response:
        """Runs a dry or failed one again: for real, unless `dry_run` is set. Other options stay unless given."""
        found, asked = import_for(request, upload), validated(OptionsInput, request.data)
        given = {name: value for name, value in asked.items() if name == "dry_run" or name in request.data}
        return Response(ImportOutput(run_again(found, given)).data, status=202)
