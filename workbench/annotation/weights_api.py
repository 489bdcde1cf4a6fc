"""The weights of a project's searches, on their page and in the API."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from retrieval.context.clues import Source
from retrieval.context.weights import MOST_METADATA, MOST_SOURCE, USUAL_METADATA
from workbench.annotation.weighing import learn_from_labels, set_weights
from workbench.inputs import validated
from workbench.projects.access import project_for
from workbench.projects.models import Role
from workbench.search.conditions import Number
from workbench.search.models import Weighting


class WeightsInput(serializers.Serializer):
    metadata = Number(default=USUAL_METADATA, min_value=0, max_value=MOST_METADATA, help_text="The look has the rest.")
    sources = serializers.DictField(
        child=Number(min_value=0, max_value=MOST_SOURCE),
        default=dict,
        help_text=f"How they divide the metadata's share: {', '.join(Source)}. One that is left out counts 1.",
    )

    def validate_sources(self, sources: dict[str, float]) -> dict[str, float]:
        if not set(sources) <= set(Source):
            raise serializers.ValidationError(gettext("The sources are %(known)s.") % {"known": ", ".join(Source)})
        return sources


class WeightsOutput(serializers.Serializer):
    metadata = serializers.FloatField()
    sources = serializers.DictField(child=serializers.FloatField(), source="weights.sources")
    learned_from = serializers.IntegerField(help_text="How many labels, or 0 if they were not learned.")


class ProjectWeights(APIView):
    @extend_schema(responses=WeightsOutput)
    def get(self, request: Request, project: str) -> Response:
        """How much metadata counts against the look. For experts."""
        return Response(WeightsOutput(Weighting.of(project_for(request, project, Role.EXPERT).id)).data)

    @extend_schema(request=WeightsInput, responses=WeightsOutput)
    def put(self, request: Request, project: str) -> Response:
        """Sets the weights. An empty body brings the usual ones back. For experts."""
        found = project_for(request, project, Role.EXPERT)
        return Response(WeightsOutput(set_weights(found, **validated(WeightsInput, request.data))).data)


class LearnWeights(APIView):
    @extend_schema(request=None, responses=WeightsOutput)
    def post(self, request: Request, project: str) -> Response:
        """Learns the weights from the project's labels, and uses them. For experts."""
        return Response(WeightsOutput(learn_from_labels(project_for(request, project, Role.EXPERT))).data)


def weights_page(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.EXPERT)
    if request.method != "POST":
        return render(request, "annotation/weights.html", {"project": found, "weighting": Weighting.of(found.id)})

    if "learn" in request.POST:
        learn_from_labels(found)
    else:
        set_weights(found, **validated(WeightsInput, {} if "usual" in request.POST else request.POST))
    messages.success(request, gettext("Searches now use these weights."))
    return redirect("weights", found.name)
