from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.annotation.models import Tally
from workbench.annotation.queries import query_for
from workbench.catalog.models import Item
from workbench.inputs import validated
from workbench.paging import ListView, paged_reply
from workbench.projects.access import person_of, project_for, require
from workbench.projects.models import Role
from workbench.review.cases import next_cases
from workbench.review.disputes import open_disputes, votes_on
from workbench.review.doubting import bring_up_to_date
from workbench.review.examples import examples_of, remove_example
from workbench.review.feedback import mark_read, rulings_against
from workbench.review.flags import flag, open_flags, own_flags
from workbench.review.models import Ruling
from workbench.review.rulings import Ruled, rule, undo, withdraw
from workbench.review.serializers import (
    AgainstOutput,
    DisputeOutput,
    DisputeVotesOutput,
    DocketInput,
    DocketOutput,
    FlagInput,
    FlagOutput,
    GuidelineExampleOutput,
    OwnFlagOutput,
    ReadInput,
    RulingInput,
    RulingOutput,
    UnusableOutput,
    VerdictInput,
)
from workbench.review.unusable import restore, unusable_items


class Disputes(ListView):
    @extend_schema(responses=DisputeOutput(many=True))
    def get(self, request: Request, project: str) -> Response:
        """The open disputes, oldest first. For experts."""
        found = project_for(request, project, Role.EXPERT)
        if "cursor" not in request.query_params:
            bring_up_to_date(found)
        return paged_reply(request, open_disputes(found), DisputeOutput)


class NextDisputes(APIView):
    @extend_schema(parameters=[DocketInput], responses=DocketOutput)
    def get(self, request: Request, project: str) -> Response:
        """The disputes whose rulings would teach most, with all that it takes to decide. For experts."""
        found = project_for(request, project, Role.EXPERT)
        docket = next_cases(found, **validated(DocketInput, request.query_params))
        return Response(DocketOutput(docket).data)


class DisputeVotes(APIView):
    @extend_schema(responses=DisputeVotesOutput)
    def get(self, request: Request, dispute: int) -> Response:
        """Who voted what. For experts."""
        tally = _tally_for(request, dispute)
        return Response(DisputeVotesOutput({"votes": votes_on([tally])[tally.id]}).data)


class Resolve(APIView):
    @extend_schema(request=VerdictInput, responses=RulingOutput)
    def post(self, request: Request, dispute: int) -> Response:
        """Settles a dispute, or changes how it was settled. For experts."""
        tally = _tally_for(request, dispute)
        given = validated(VerdictInput, request.data)
        ruled = rule(query=tally.query, item=tally.item_id, expert=person_of(request), **given)
        return Response(RulingOutput(ruled).data)


class Rulings(APIView):
    @extend_schema(request=RulingInput, responses=RulingOutput)
    def post(self, request: Request, query: int) -> Response:
        """Sets an item's label, whatever its votes say. In a class set a yes rules no in the rest. For experts."""
        found = query_for(request, query, Role.EXPERT)
        ruled = rule(query=found, expert=person_of(request), **validated(RulingInput, request.data))
        return Response(RulingOutput(ruled).data)


class Withdraw(APIView):
    @extend_schema(request=None, responses=RulingOutput)
    def post(self, request: Request, query: int, item: int) -> Response:
        """Takes back an item's ruling, so that its votes decide again. For experts."""
        found = query_for(request, query, Role.EXPERT)
        return Response(RulingOutput(withdraw(query=found, item=item, expert=person_of(request))).data)


class Undo(APIView):
    @extend_schema(request=None, responses=RulingOutput)
    def post(self, request: Request, ruling: int) -> Response:
        """Puts back what stood before a ruling, unless a later one has replaced it. For experts."""
        found = get_object_or_404(Ruling.objects.select_related("tally__query"), id=ruling)
        require(request, found.tally.query.project_id, Role.EXPERT)
        return Response(RulingOutput(Ruled(undo(ruling=found, expert=person_of(request)), None)).data)


class GuidelineExamples(ListView):
    @extend_schema(responses=GuidelineExampleOutput(many=True))
    def get(self, request: Request, query: int) -> Response:
        """The rulings that are shown beside the guideline, also those of the rest of its class set."""
        examples = examples_of(query_for(request, query, Role.ANNOTATOR))
        return paged_reply(request, examples, GuidelineExampleOutput)


class RemoveExample(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, query: int, item: int) -> Response:
        """Takes an example off the guideline. Its ruling stands. For experts."""
        remove_example(query_for(request, query, Role.EXPERT), item)
        return Response(status=204)


class NewFlag(APIView):
    @extend_schema(request=FlagInput, responses={201: FlagOutput})
    def post(self, request: Request, query: int) -> Response:
        """Asks an expert to look at the item of one of your tasks. It is no vote."""
        found = query_for(request, query, Role.ANNOTATOR)
        made = flag(query=found, person=person_of(request), **validated(FlagInput, request.data))
        return Response(FlagOutput(made).data, status=201)


class Flags(ListView):
    @extend_schema(responses=FlagOutput(many=True))
    def get(self, request: Request, project: str) -> Response:
        """The flags that no ruling has answered yet. For experts."""
        return paged_reply(request, open_flags(project_for(request, project, Role.EXPERT)), FlagOutput)


class MyFlags(ListView):
    @extend_schema(responses=OwnFlagOutput(many=True))
    def get(self, request: Request, project: str) -> Response:
        """Your own flags, with their answers."""
        flags = own_flags(project_for(request, project, Role.ANNOTATOR), person_of(request))
        return paged_reply(request, flags, OwnFlagOutput)


class RulingsAgainstMe(ListView):
    @extend_schema(responses=AgainstOutput(many=True))
    def get(self, request: Request, project: str) -> Response:
        """The rulings that stand against your votes."""
        rulings = rulings_against(project_for(request, project, Role.ANNOTATOR), person_of(request))
        return paged_reply(request, rulings, AgainstOutput)

    @extend_schema(request=ReadInput, responses={204: None})
    def post(self, request: Request, project: str) -> Response:
        """Says that you have read these, so that they are no longer new."""
        found = project_for(request, project, Role.ANNOTATOR)
        mark_read(found, person_of(request), **validated(ReadInput, request.data))
        return Response(status=204)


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
    """Not only an open dispute: a vote, a ruling or a new weighing may have closed it since it was listed."""
    tally = get_object_or_404(Tally.objects.select_related("query"), id=dispute)
    require(request, tally.query.project_id, Role.EXPERT)
    return tally
