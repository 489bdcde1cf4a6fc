from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.inputs import validated
from workbench.jobs.api import JobOutput
from workbench.projects.access import project_for, require_owner
from workbench.projects.models import Role
from workbench.reencoding.starting import change_encoder, use_student


class EncoderInput(serializers.Serializer):
    encoder = serializers.CharField(max_length=1000, help_text="A CLIP or SigLIP checkpoint, by hub name or folder.")


class StudentInput(serializers.Serializer):
    student = serializers.IntegerField(min_value=0, max_value=2**31 - 1, help_text="Its number. 0 is its teacher.")


class Encoder(APIView):
    @extend_schema(request=EncoderInput, responses={202: JobOutput})
    def post(self, request: Request, project: str) -> Response:
        """Encodes the imagery again, and swaps once all is done. Labels stay, and trained models go. For the owner."""
        found = project_for(request, project, Role.ADMIN)
        require_owner(request)
        job = change_encoder(project=found, **validated(EncoderInput, request.data))
        return Response(JobOutput(job).data, status=202)


class Student(APIView):
    @extend_schema(request=StudentInput, responses={202: JobOutput})
    def post(self, request: Request, project: str) -> Response:
        """Makes one of the project's students its encoder, as any other change of encoder does. For admins."""
        job = use_student(project=project_for(request, project, Role.ADMIN), **validated(StudentInput, request.data))
        return Response(JobOutput(job).data, status=202)
