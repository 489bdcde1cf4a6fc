from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.jobs.models import Job
from workbench.jobs.queueing import cancel, retry
from workbench.paging import ListView, paged_reply
from workbench.projects.access import project_for, require
from workbench.projects.models import Role


class JobOutput(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = ["id", "kind", "title", "state", "stage", "done", "total", "seconds_left", "error", "created"]


class Jobs(ListView):
    @extend_schema(responses=JobOutput(many=True))
    def get(self, request: Request, project: str) -> Response:
        """The project's jobs. For admins."""
        return paged_reply(request, project_for(request, project, Role.ADMIN).jobs.all(), JobOutput)


class OneJob(APIView):
    @extend_schema(responses=JobOutput)
    def get(self, request: Request, job: int) -> Response:
        """A job's progress and time left. For admins."""
        return Response(JobOutput(_job_for(request, job)).data)


class Cancel(APIView):
    @extend_schema(request=None, responses=JobOutput)
    def post(self, request: Request, job: int) -> Response:
        """Stops a job, and keeps what it has done. For admins."""
        return Response(JobOutput(cancel(_job_for(request, job))).data)


class Retry(APIView):
    @extend_schema(request=None, responses=JobOutput)
    def post(self, request: Request, job: int) -> Response:
        """Queues a failed or cancelled job again. It goes on from where it was. For admins."""
        return Response(JobOutput(retry(_job_for(request, job))).data)


def _job_for(request: HttpRequest, job_id: int) -> Job:
    job = get_object_or_404(Job, id=job_id)
    require(request, job.project_id, Role.ADMIN)
    return job
