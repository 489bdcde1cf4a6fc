from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.inputs import validated
from workbench.jobs.api import JobOutput
from workbench.paging import ListView, paged_reply
from workbench.projects.access import project_for, require_owner
from workbench.projects.models import Role
from workbench.training.evaluating import EVALUATE, start_evaluation
from workbench.training.models import Evaluation
from workbench.training.running import start_training
from workbench.training.serializers import (
    BACKBONES,
    ChoiceInput,
    EvaluationOutput,
    TrainingInput,
    VersionOutput,
)
from workbench.versions.switching import use_version


class Versions(ListView):
    @extend_schema(responses=VersionOutput(many=True))
    def get(self, request: Request, project: str) -> Response:
        """The trained models, with their data and figures. For experts."""
        versions = project_for(request, project, Role.EXPERT).versions.filter(figures__isnull=False)
        return paged_reply(request, versions, VersionOutput)

    @extend_schema(request=TrainingInput, responses={202: JobOutput})
    def post(self, request: Request, project: str) -> Response:
        """Trains a model, and switches to it if it does better on validation. For admins.

        Only the site's owner may name backbones.
        """
        found, asked = project_for(request, project, Role.ADMIN), validated(TrainingInput, request.data)
        if any(asked[name] for name in BACKBONES):
            require_owner(request)
        return Response(JobOutput(start_training(project=found, **asked)).data, status=202)


class InUse(APIView):
    @extend_schema(request=ChoiceInput, responses=ChoiceInput)
    def post(self, request: Request, project: str) -> Response:
        """Puts a model into use, whatever its figures. For admins."""
        found, choice = project_for(request, project, Role.ADMIN), validated(ChoiceInput, request.data)
        use_version(project=found, **choice)
        return Response(choice)


class Evaluations(APIView):
    @extend_schema(responses=EvaluationOutput)
    def get(self, request: Request, project: str) -> Response:
        """The latest figures on the test split. For experts."""
        found = project_for(request, project, Role.EXPERT)
        figures = Evaluation.objects.filter(project=found).values_list("figures", flat=True).first()
        return Response(EvaluationOutput({"figures": figures, "job": found.jobs.filter(kind=EVALUATE).first()}).data)

    @extend_schema(request=None, responses={202: JobOutput})
    def post(self, request: Request, project: str) -> Response:
        """Scores the model in use on the test split. For admins."""
        return Response(JobOutput(start_evaluation(project_for(request, project, Role.ADMIN))).data, status=202)
