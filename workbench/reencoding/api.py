from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.inputs import validated
from workbench.jobs.api import JobOutput
from workbench.projects.access import project_for, require_owner
from workbench.projects.models import Role
from workbench.reencoding.starting import change_encoder


class EncoderInput(serializers.Serializer):
    encoder = serializers.CharField(max_length=1000, help_text="A CLIP or SigLIP checkpoint, by hub name or folder.")


class Encoder(APIView):
    @extend_schema(request=EncoderInput, responses={202: JobOutput})
    def post(self, request: Request, project: str) -> Response:
        """Encodes the imagery again, and swaps once all is done. Labels stay, and trained models go. For the owner."""
        found = project_for(request, project, Role.ADMIN)
        require_owner(request)
        job = change_encoder(project=found, **validated(EncoderInput, request.data))
        return Response(JobOutput(job).data, status=202)
