from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from labeling.formats.spreadsheets import csv_parts
from workbench.dashboard.board import board_of
from workbench.dashboard.serializers import BoardOutput
from workbench.dashboard.sheets import SHEETS
from workbench.downloads import DownloadView
from workbench.projects.access import project_for
from workbench.projects.models import Role

DECIMALS = 4


class Dashboard(APIView):
    @extend_schema(responses=BoardOutput)
    def get(self, request: Request, project: str) -> Response:
        """How far each query is, how good its labels are, and how each person does. For experts."""
        return Response(BoardOutput(board_of(project_for(request, project, Role.EXPERT))).data)


class Sheet(DownloadView):
    @extend_schema(
        operation_id="projects_dashboard_table",
        parameters=[OpenApiParameter("sheet", location=OpenApiParameter.PATH, enum=list(SHEETS))],
        responses={(200, "text/csv"): bytes},
    )
    def get(self, request: Request, project: str, sheet: str) -> HttpResponse:
        """One of the dashboard's tables, for a spreadsheet. For experts."""
        found = project_for(request, project, Role.EXPERT)
        if sheet not in SHEETS:
            raise Http404

        headers = {"Content-Disposition": content_disposition_header(True, f"{found.name}-{sheet}.csv")}
        rows = (
            [round(cell, DECIMALS) if isinstance(cell, float) else cell for cell in row]
            for row in SHEETS[sheet](board_of(found))
        )
        return HttpResponse(csv_parts(rows), "text/csv; charset=utf-8", headers=headers)
