from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.captioning import serializers
from workbench.captioning.briefs import instructions_of, set_instructions
from workbench.captioning.choices import Choice, choice_named, offered, offered_as
from workbench.captioning.endpoints import remove_endpoint, set_endpoint
from workbench.captioning.forecasts import forecast_of
from workbench.captioning.models import Endpoint, Run
from workbench.captioning.runs import cancel_runs, discard, standings, start_run
from workbench.inputs import validated
from workbench.paging import Cursor, ListView, paged_reply
from workbench.projects.access import project_for, require, require_owner
from workbench.projects.models import Project, Role


class Endpoints(ListView):
    @extend_schema(responses=serializers.EndpointOutput(many=True))
    def get(self, request: Request) -> Response:
        """The servers to which imagery may go for captions. For the site's owner."""
        require_owner(request)
        return paged_reply(request, Endpoint.objects.all(), serializers.EndpointOutput)

    @extend_schema(request=serializers.EndpointInput, responses={201: serializers.EndpointOutput})
    def post(self, request: Request) -> Response:
        """Sets an OpenAI-compatible endpoint, in place of any of that name. For the site's owner."""
        require_owner(request)
        endpoint = set_endpoint(**validated(serializers.EndpointInput, request.data))
        return Response(serializers.EndpointOutput(endpoint).data, status=201)


class OneEndpoint(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, endpoint: int) -> Response:
        """Removes it with its key, and stops its runs. For the site's owner."""
        require_owner(request)
        remove_endpoint(get_object_or_404(Endpoint, id=endpoint))
        return Response(status=204)


class Captioning(APIView):
    @extend_schema(responses=serializers.CaptioningOutput)
    def get(self, request: Request, project: str) -> Response:
        """The instructions for captioners, and the models to choose from. For experts."""
        found = project_for(request, project, Role.EXPERT)
        return Response({"instructions": instructions_of(found), "models": [one.name for one in offered(found)]})

    @extend_schema(request=serializers.InstructionsInput, responses=serializers.CaptioningOutput)
    def put(self, request: Request, project: str) -> Response:
        """For experts."""
        found = project_for(request, project, Role.EXPERT)
        set_instructions(found, **validated(serializers.InstructionsInput, request.data))
        return self.get(request, project)


class Forecasts(APIView):
    @extend_schema(parameters=[serializers.ForecastInput], responses=serializers.ForecastOutput)
    def get(self, request: Request, project: str) -> Response:
        """Which images a run would send where, and what it should cost. For admins."""
        found, asked = project_for(request, project, Role.ADMIN), validated(serializers.ForecastInput, request.GET)
        forecast = forecast_of(found, choice_for(request, found, asked["model"]), asked["sample"])
        return Response(serializers.ForecastOutput(forecast).data)


class Runs(ListView):
    @extend_schema(responses=serializers.RunOutput(many=True))
    def get(self, request: Request, project: str) -> Response:
        """For experts."""
        runs, cursor = project_for(request, project, Role.EXPERT).runs.all(), Cursor()
        page = standings(cursor.page_of(runs, request))
        return cursor.get_paginated_response(serializers.RunOutput(page, many=True).data)

    @extend_schema(request=serializers.RunInput, responses={202: serializers.RunOutput})
    def post(self, request: Request, project: str) -> Response:
        """Has a model caption what it has not yet. For admins. Only the site's owner may name any model."""
        found, asked = project_for(request, project, Role.ADMIN), validated(serializers.RunInput, request.data)
        started = start_run(project=found, choice=choice_for(request, found, asked.pop("model")), **asked)
        return Response(serializers.RunOutput(started).data, status=202)


class OneRun(APIView):
    @extend_schema(responses=serializers.RunOutput)
    def get(self, request: Request, run: int) -> Response:
        """Its progress, tokens and cost. For experts."""
        return Response(serializers.RunOutput(standings([_run_for(request, run, Role.EXPERT)])[0]).data)


class CancelRun(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, run: int) -> Response:
        """Stops it, and keeps what it has done. For admins."""
        cancel_runs(Run.objects.filter(id=_run_for(request, run, Role.ADMIN).id))
        return Response(status=204)


class Misses(ListView):
    @extend_schema(responses=serializers.RunMissOutput(many=True))
    def get(self, request: Request, run: int) -> Response:
        """The items that it got no record for, and why. For experts."""
        misses = _run_for(request, run, Role.EXPERT).misses.select_related("item")
        return paged_reply(request, misses, serializers.RunMissOutput)


class Discard(APIView):
    @extend_schema(request=serializers.DiscardInput, responses=serializers.DiscardOutput)
    def post(self, request: Request, project: str) -> Response:
        """Deletes a model's captions of the items where nobody has reviewed any of them. For admins."""
        found = project_for(request, project, Role.ADMIN)
        return Response({"discarded": discard(found, **validated(serializers.DiscardInput, request.data))})


def choice_for(request: HttpRequest, project: Project, name: str) -> Choice:
    if not offered_as(project, name):
        require_owner(request)
    return choice_named(project, name)


def _run_for(request: HttpRequest, run_id: int, needed: Role) -> Run:
    run = get_object_or_404(Run, id=run_id)
    require(request, run.project_id, needed)
    return run
