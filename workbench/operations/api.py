from dataclasses import asdict
from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.inputs import validated
from workbench.jobs.api import JobOutput
from workbench.jobs.models import ACTIVE, State
from workbench.operations import health
from workbench.operations.deleting import delete_project, loss_of
from workbench.projects.access import project_for, require_owner
from workbench.projects.models import Role


class Status(APIView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """The `services`, `queues` and `workers`, and the latest `active` and `failed` jobs. For the site's owner."""
        require_owner(request)
        found: dict[str, list[Any]] = {"queues": health.queues(), "workers": health.workers()}
        jobs = {"active": health.jobs_in(*ACTIVE), "failed": health.jobs_in(State.FAILED)}
        return Response(
            {"services": health.services()}
            | {name: list(map(vars, rows)) for name, rows in found.items()}
            | {
                name: [{**JobOutput(job).data, "project": job.project.name} for job in own]
                for name, own in jobs.items()
            }
        )


class DeletionInput(serializers.Serializer):
    confirm = serializers.CharField(help_text="The project's name.")


class Deletion(APIView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, project: str) -> Response:
        """Counts what would go with the project, and lists the folders that are `kept`. For admins."""
        return Response(asdict(loss_of(project_for(request, project, Role.ADMIN))))

    @extend_schema(request=DeletionInput, responses={204: None})
    def post(self, request: Request, project: str) -> Response:
        """Deletes the project for good. For admins."""
        delete_project(project_for(request, project, Role.ADMIN), **validated(DeletionInput, request.data))
        return Response(status=204)
