from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.inputs import validated
from workbench.projects.access import project_for
from workbench.projects.models import Role
from workbench.scales.costs import costs_of
from workbench.scales.serializers import ScalesInput, ScalesJobOutput, ScalesOutput
from workbench.scales.switching import job_of, set_scales


class ProjectScales(APIView):
    @extend_schema(responses=ScalesOutput)
    def get(self, request: Request, project: str) -> Response:
        """Each scale, whether it is on, and what encoding the rest of it will cost. For admins."""
        found = project_for(request, project, Role.ADMIN)
        return Response(ScalesOutput({"job": job_of(found), "scales": costs_of(found)}).data)

    @extend_schema(request=ScalesInput, responses={202: ScalesJobOutput})
    def put(self, request: Request, project: str) -> Response:
        """Switches scales on and off, and starts to encode what they lack. For admins."""
        found = project_for(request, project, Role.ADMIN)
        job = set_scales(project=found, **validated(ScalesInput, request.data))
        return Response(ScalesJobOutput({"job": job}).data, status=202)
