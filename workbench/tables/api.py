from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.inputs import validated
from workbench.paging import ListView, paged_reply
from workbench.projects.access import project_for
from workbench.projects.models import Role
from workbench.tables.access import table_for
from workbench.tables.serializers import ChangeInput, PreviewedTableOutput, TableInput, TableOutput
from workbench.tables.tables import change_table, cut_by_polygons, remove_table, stop_cutting, upload_table


class Tables(ListView):
    parser_classes = [MultiPartParser]

    @extend_schema(responses=TableOutput(many=True))
    def get(self, request: Request, project: str) -> Response:
        """The project's tables and drafts. For admins."""
        return paged_reply(request, project_for(request, project, Role.ADMIN).tables.all(), TableOutput)

    @extend_schema(request=TableInput, responses={201: PreviewedTableOutput})
    def post(self, request: Request, project: str) -> Response:
        """Uploads a table, as a draft unless `in_use`. For admins."""
        found = project_for(request, project, Role.ADMIN)
        table = upload_table(project=found, **validated(TableInput, request.data))
        return Response(PreviewedTableOutput(table).data, status=201)


class OneTable(APIView):
    @extend_schema(responses=PreviewedTableOutput)
    def get(self, request: Request, table: int) -> Response:
        """How a table was read, and which of its rows meet no image. For admins."""
        return Response(PreviewedTableOutput(table_for(request, table)).data)

    @extend_schema(request=ChangeInput, responses=PreviewedTableOutput)
    def patch(self, request: Request, table: int) -> Response:
        """Answers its questions, reads it another way, or puts it to use. For admins."""
        changed = change_table(table_for(request, table), **validated(ChangeInput, request.data))
        return Response(PreviewedTableOutput(changed).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, table: int) -> Response:
        """Removes it. If it cut the chips, they become squares again. For admins."""
        remove_table(table_for(request, table))
        return Response(status=204)


class TableChips(APIView):
    @extend_schema(request=None, responses=TableOutput)
    def post(self, request: Request, table: int) -> Response:
        """Cuts the project's rasters into one chip for each of this table's polygons. For admins."""
        return Response(TableOutput(cut_by_polygons(table_for(request, table))).data)

    @extend_schema(responses={200: TableOutput})
    def delete(self, request: Request, table: int) -> Response:
        """Goes back to squares. For admins."""
        return Response(TableOutput(stop_cutting(table_for(request, table))).data)
