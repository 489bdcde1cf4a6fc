from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.annotation.queries import query_for
from workbench.audits.drawing import start_audit
from workbench.audits.lookup import fresh_outlook_of
from workbench.audits.models import Audit
from workbench.audits.pace import pace_of
from workbench.audits.running import cancel_audit, finish_audit
from workbench.audits.serializers import AuditInput, AuditOutput, OutlookOutput
from workbench.inputs import validated
from workbench.paging import ListView, paged_reply
from workbench.projects.access import person_of, require
from workbench.projects.models import Role


class Audits(ListView):
    @extend_schema(responses=AuditOutput(many=True))
    def get(self, request: Request, query: int) -> Response:
        """The query's audits. For experts."""
        return paged_reply(request, query_for(request, query, Role.EXPERT).audits.all(), AuditOutput)

    @extend_schema(request=AuditInput, responses={201: AuditOutput})
    def post(self, request: Request, query: int) -> Response:
        """Starts an audit. Its items come first in claims, with the reason `audit`. For experts."""
        found = query_for(request, query, Role.EXPERT)
        audit = start_audit(query=found, author=person_of(request), **validated(AuditInput, request.data))
        return Response(AuditOutput(audit).data, status=201)


class OneAudit(APIView):
    @extend_schema(responses=AuditOutput)
    def get(self, request: Request, audit: int) -> Response:
        """How far an audit is, or its result. Reading it sends out the answers that need confirming. For experts."""
        return Response(AuditOutput(_audit_for(request, audit)).data)


class Finish(APIView):
    @extend_schema(request=None, responses=AuditOutput)
    def post(self, request: Request, audit: int) -> Response:
        """Ends an audit with the answers that are in. For experts."""
        found = _audit_for(request, audit)
        finish_audit(found)
        return Response(AuditOutput(found).data)


class Cancel(APIView):
    @extend_schema(request=None, responses=AuditOutput)
    def post(self, request: Request, audit: int) -> Response:
        """Ends an audit with no result. Its votes are kept. For experts."""
        found = _audit_for(request, audit)
        cancel_audit(found)
        return Response(AuditOutput(found).data)


class QueryOutlook(APIView):
    @extend_schema(responses=OutlookOutput)
    def get(self, request: Request, query: int) -> Response:
        """How many matches are left, what finding them would cost, and whether to stop. For experts."""
        found = query_for(request, query, Role.EXPERT)
        outlook = fresh_outlook_of(found)
        more = {"advice": outlook.advice, "seconds_for_a_view": pace_of(found)}
        return Response(OutlookOutput({**vars(outlook), **more}).data)


def _audit_for(request: HttpRequest, audit_id: int) -> Audit:
    audit = get_object_or_404(Audit.objects.select_related("query__project__vector_set"), id=audit_id)
    require(request, audit.query.project_id, Role.EXPERT)
    return audit
