from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.captions import serializers
from workbench.captions.lending import claim, skip
from workbench.captions.listing import caption_for, captions_in, counts_by_state
from workbench.captions.models import Plan
from workbench.captions.plans import set_plan, undescribed
from workbench.captions.revising import revise, write
from workbench.captions.summaries import summaries_of
from workbench.catalog.models import Item
from workbench.inputs import validated
from workbench.paging import ListView, paged_reply
from workbench.projects.access import person_of, project_for, require
from workbench.projects.models import Role


class Captions(ListView):
    @extend_schema(parameters=[serializers.CaptionFilterInput], responses=serializers.CaptionOutput(many=True))
    def get(self, request: Request, project: str) -> Response:
        """The project's captions. For experts."""
        found = project_for(request, project, Role.EXPERT)
        captions = captions_in(found, **validated(serializers.CaptionFilterInput, request.query_params))
        return paged_reply(request, captions, serializers.CaptionOutput)


class OneCaption(APIView):
    @extend_schema(responses=serializers.CaptionHistoryOutput)
    def get(self, request: Request, caption: int) -> Response:
        """A caption with all its revisions. For experts."""
        return Response(serializers.CaptionHistoryOutput(caption_for(request, caption, Role.EXPERT)).data)


class Summaries(APIView):
    @extend_schema(responses=serializers.SummaryOutput(many=True))
    def get(self, request: Request, project: str) -> Response:
        """Each model's captions summed up, and people's. For experts."""
        summaries = summaries_of(project_for(request, project, Role.EXPERT))
        return Response(serializers.SummaryOutput(summaries, many=True).data)


class Write(APIView):
    @extend_schema(request=serializers.WritingInput, responses=serializers.SavedCaptionOutput)
    def post(self, request: Request, item: int) -> Response:
        """Stores your caption of an item. Another text from you, for the same item and query, edits it."""
        found = get_object_or_404(Item, id=item)
        require(request, found.project_id, Role.ANNOTATOR)
        saved = write(item=found, person=person_of(request), **validated(serializers.WritingInput, request.data))
        return Response(serializers.SavedCaptionOutput(saved).data)


class Revise(APIView):
    @extend_schema(request=serializers.RevisingInput, responses=serializers.SavedCaptionOutput)
    def post(self, request: Request, caption: int) -> Response:
        """Edits a caption, or accepts one whose last author you are not. Experts reject, and anyone a model's."""
        found = caption_for(request, caption, Role.ANNOTATOR)
        saved = revise(caption=found, person=person_of(request), **validated(serializers.RevisingInput, request.data))
        return Response(serializers.SavedCaptionOutput(saved).data)


class Claim(APIView):
    @extend_schema(request=serializers.CaptionClaimInput, responses=serializers.LoansOutput)
    def post(self, request: Request, project: str) -> Response:
        """What you hold, topped up to `count`, and lent for ten minutes from now. Reviews come first."""
        found = project_for(request, project, Role.ANNOTATOR)
        asked = validated(serializers.CaptionClaimInput, request.data)
        loans = claim(project=found, person=person_of(request), **asked)
        return Response(serializers.LoansOutput({"tasks": loans}).data)


class Skip(APIView):
    @extend_schema(request=serializers.SkipInput, responses={204: None})
    def post(self, request: Request, project: str) -> Response:
        """Leaves an item to describe, or a caption to review, to other people."""
        found = project_for(request, project, Role.ANNOTATOR)
        skip(project=found, person=person_of(request), **validated(serializers.SkipInput, request.data))
        return Response(status=204)


class ProjectPlan(APIView):
    @extend_schema(responses=serializers.PlanOutput)
    def get(self, request: Request, project: str) -> Response:
        """What is to be described, and how far that has come. For experts."""
        return _plan_reply(Plan.of(project_for(request, project, Role.EXPERT)))

    @extend_schema(request=serializers.PlanInput, responses=serializers.PlanOutput)
    def put(self, request: Request, project: str) -> Response:
        """Chooses what is to be described. For experts."""
        found = project_for(request, project, Role.EXPERT)
        return _plan_reply(set_plan(found, **validated(serializers.PlanInput, request.data)))


def _plan_reply(plan: Plan) -> Response:
    counts = {state.value: count for state, count in counts_by_state(plan.project_id).items()}
    return Response(serializers.PlanOutput({"plan": plan, "left": undescribed(plan).count(), **counts}).data)
