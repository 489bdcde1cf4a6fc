from tempfile import TemporaryFile

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.catalog.models import Item
from workbench.downloads import DownloadView
from workbench.inputs import validated
from workbench.jobs.api import JobOutput
from workbench.paging import ListView, paged_reply
from workbench.projects.access import project_for, require, require_owner
from workbench.projects.models import Role
from workbench.training.evaluating import EVALUATE, last_figures, start_evaluation
from workbench.training.habits import set_habit, trains_by_itself
from workbench.training.offers import worth_learning
from workbench.training.packing import pack
from workbench.training.running import TRAIN, seconds_for, start_training
from workbench.training.serializers import (
    BACKBONES,
    ChoiceInput,
    DurationOutput,
    EvaluationInput,
    EvaluationOutput,
    HabitInput,
    SuggestionsOutput,
    TextsInput,
    TrainingInput,
    TrainingOutput,
    VersionOutput,
)
from workbench.training.suggesting import start_reading, suggest
from workbench.versions.lookup import version_numbered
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
        if any(name in asked for name in BACKBONES):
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
        figures = last_figures(found)
        return Response(EvaluationOutput({"figures": figures, "job": found.jobs.filter(kind=EVALUATE).first()}).data)

    @extend_schema(request=EvaluationInput, responses={202: JobOutput})
    def post(self, request: Request, project: str) -> Response:
        """Scores a model on the test split. For admins."""
        job = start_evaluation(project_for(request, project, Role.ADMIN), **validated(EvaluationInput, request.data))
        return Response(JobOutput(job).data, status=202)


class Training(APIView):
    @extend_schema(responses=TrainingOutput)
    def get(self, request: Request, project: str) -> Response:
        """Whether a training is worth its time, and the one that is under way. For experts."""
        found = project_for(request, project, Role.EXPERT)
        state = {"by_itself": trains_by_itself(found), "new": worth_learning(found)}
        job, unfinished = found.jobs.filter(kind=TRAIN).first(), found.versions.filter(figures__isnull=True).first()
        return Response(TrainingOutput({**state, "job": job, "unfinished": unfinished}).data)

    @extend_schema(request=HabitInput, responses=HabitInput)
    def post(self, request: Request, project: str) -> Response:
        """For admins."""
        found, habit = project_for(request, project, Role.ADMIN), validated(HabitInput, request.data)
        set_habit(project=found, **habit)
        return Response(habit)


class Estimate(APIView):
    @extend_schema(parameters=[TrainingInput], responses=DurationOutput)
    def get(self, request: Request, project: str) -> Response:
        """How long a training with these options should take on this site. For admins."""
        found = project_for(request, project, Role.ADMIN)
        return Response({"seconds": seconds_for(found, validated(TrainingInput, request.GET))})


class Download(DownloadView):
    @extend_schema(responses={(200, "application/zip"): bytes})
    def get(self, request: Request, project: str, number: int) -> FileResponse:
        """A model's weights, options and figures. For admins."""
        version = version_numbered(project_for(request, project, Role.ADMIN), number)
        pack(version, file := TemporaryFile())  # noqa: SIM115  The response closes it.
        file.seek(0)
        return FileResponse(file, as_attachment=True, filename=f"{version.project.name}-model-{number}.zip")


class Suggestions(APIView):
    @extend_schema(parameters=[TextsInput], responses=SuggestionsOutput)
    def get(self, request: Request, item: int) -> Response:
        """The project's queries and captions that fit this image best. For experts."""
        require(request, get_object_or_404(Item, id=item).project_id, Role.EXPERT)
        return Response(suggest(item, **validated(TextsInput, request.GET)))


class Texts(APIView):
    @extend_schema(request=None, responses={202: JobOutput})
    def post(self, request: Request, project: str) -> Response:
        """Has the model read all the project's texts, so that each can be suggested. For experts."""
        return Response(JobOutput(start_reading(project_for(request, project, Role.EXPERT))).data, status=202)
