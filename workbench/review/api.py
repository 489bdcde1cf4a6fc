from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.annotation.models import Tally
from workbench.annotation.queries import query_for
from workbench.annotation.serializers import LabelOutput
from workbench.catalog.models import Item
from workbench.errors import Refusal
from workbench.inputs import validated
from workbench.paging import ListView, paged_reply
from workbench.projects.access import person_of, project_for, require
from workbench.projects.models import Role
from workbench.review.disputes import open_disputes, votes_on
from workbench.review.rulings import rule
from workbench.review.serializers import DisputeOutput, DisputeVotesOutput, RulingInput, UnusableOutput, VerdictInput
from workbench.review.unusable import restore, unusable_items


class Disputes(ListView):
    @extend_schema(responses=DisputeOutput(many=True))
    def get(self, request: Request, project: str) -> Response:
        """The open disputes. For experts."""
        return paged_reply(request, open_disputes(project_for(request, project, Role.EXPERT)), DisputeOutput)


class DisputeVotes(APIView):
    @extend_schema(responses=DisputeVotesOutput)
    def get(self, request: Request, dispute: int) -> Response:
        """Who voted what. For experts."""
        tally = _tally_for(request, dispute)
        return Response(DisputeVotesOutput({"votes": votes_on([tally])[tally.id]}).data)


class Resolve(APIView):
    @extend_schema(request=VerdictInput, responses=LabelOutput)
    def post(self, request: Request, dispute: int) -> Response:
        """Settles a dispute, or changes how it was settled. For experts."""
        tally = _tally_for(request, dispute)
        given = validated(VerdictInput, request.data)
        if not tally.disputed and tally.ruling is None:
            raise Refusal(f"{tally.item.name} is not in dispute.", status=409)

        ruled = rule(query=tally.query, item=tally.item_id, expert=person_of(request), **given)
        return Response(LabelOutput(ruled).data)


class Rulings(APIView):
    @extend_schema(request=RulingInput, responses=LabelOutput)
    def post(self, request: Request, query: int) -> Response:
        """Sets an item's label, whatever its votes say. For experts."""
        found = query_for(request, query, Role.EXPERT)
        tally = rule(query=found, expert=person_of(request), **validated(RulingInput, request.data))
        return Response(LabelOutput(tally).data)


class Unusable(ListView):
    @extend_schema(responses=UnusableOutput(many=True))
    def get(self, request: Request, project: str) -> Response:
        """The items that votes have taken out of search and of every query. For experts."""
        return paged_reply(request, unusable_items(project_for(request, project, Role.EXPERT)), UnusableOutput)


class Restore(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, item: int) -> Response:
        """Makes an item usable for good, whatever anyone votes. For experts."""
        found = get_object_or_404(Item, id=item)
        require(request, found.project_id, Role.EXPERT)
        restore(item=found, expert=person_of(request))
        return Response(status=204)


def _tally_for(request: Request, dispute: int) -> Tally:
    """Not only an open dispute: a reply may be lost and the ruling sent again."""
    tally = get_object_or_404(Tally.objects.select_related("query"), id=dispute)
    require(request, tally.query.project_id, Role.EXPERT)
    return tally
