from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.inputs import validated
from workbench.paging import ListView, paged_reply
from workbench.projects.access import project_for
from workbench.projects.models import Role
from workbench.reports.reading import bring_up_to_date
from workbench.reports.reports import add_reports, answer, described, remove, report_for
from workbench.reports.serializers import AnswersInput, OutcomesOutput, ReportOutput, ReportsInput, WholeReportOutput


class Reports(ListView):
    parser_classes = [MultiPartParser]

    @extend_schema(responses=ReportOutput(many=True))
    def get(self, request: Request, project: str) -> Response:
        """The project's field reports. For experts."""
        found = project_for(request, project, Role.EXPERT)
        bring_up_to_date(found.id)
        return paged_reply(request, found.reports.all(), ReportOutput)

    @extend_schema(request=ReportsInput, responses=OutcomesOutput)
    def post(self, request: Request, project: str) -> Response:
        """Adds up to 200 reports, and says what became of each. For admins."""
        found = project_for(request, project, Role.ADMIN)
        return Response(OutcomesOutput({"files": add_reports(found, **validated(ReportsInput, request.data))}).data)


class OneReport(APIView):
    @extend_schema(responses=WholeReportOutput)
    def get(self, request: Request, report: int) -> Response:
        """A report's sentences, and how each was read. For experts."""
        return Response(WholeReportOutput(described(report_for(request, report, Role.EXPERT))).data)

    @extend_schema(request=AnswersInput, responses=ReportOutput)
    def patch(self, request: Request, report: int) -> Response:
        """Answers a report's questions, and reads it again. For experts."""
        found = report_for(request, report, Role.EXPERT)
        answer(found, **validated(AnswersInput, request.data))
        return Response(ReportOutput(found).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, report: int) -> Response:
        """Removes a report. The queries that were made from it stay. For admins."""
        remove(report_for(request, report, Role.ADMIN))
        return Response(status=204)
