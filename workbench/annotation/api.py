from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.annotation import serializers
from workbench.annotation.claims import claim, held_by, release
from workbench.annotation.progress import own_progress
from workbench.annotation.queries import create_query, query_for, set_guideline
from workbench.annotation.rivals import cast_with_rivals
from workbench.annotation.votes import Ballot
from workbench.catalog.vector_sets import vector_set_of
from workbench.inputs import validated
from workbench.paging import ListView, paged_reply
from workbench.projects.access import person_of, project_for
from workbench.projects.models import Role
from workbench.search.probes import notice_for


class Queries(ListView):
    @extend_schema(responses=serializers.QueryOutput(many=True))
    def get(self, request: Request, project: str) -> Response:
        """The project's queries. For members."""
        return paged_reply(
            request, project_for(request, project, Role.ANNOTATOR).queries.all(), serializers.QueryOutput
        )

    @extend_schema(request=serializers.QueryInput, responses={201: serializers.NewQueryOutput})
    def post(self, request: Request, project: str) -> Response:
        """Makes a query. For experts."""
        found = project_for(request, project, Role.EXPERT)
        query = create_query(
            project=found, author=person_of(request), **validated(serializers.QueryInput, request.data)
        )

        notice = notice_for(vector_set_of(found), query.text)
        return Response({**serializers.QueryOutput(query).data, "notice": notice}, status=201)


class OneQuery(APIView):
    @extend_schema(responses=serializers.QueryOutput)
    def get(self, request: Request, query: int) -> Response:
        """A query with its guideline. For members."""
        return Response(serializers.QueryOutput(query_for(request, query, Role.ANNOTATOR)).data)

    @extend_schema(request=serializers.GuidelineInput, responses=serializers.QueryOutput)
    def patch(self, request: Request, query: int) -> Response:
        """Changes the guideline, and keeps the labels. `meaning/` can recheck them. For experts."""
        found = query_for(request, query, Role.EXPERT)
        set_guideline(found, **validated(serializers.GuidelineInput, request.data))
        return Response(serializers.QueryOutput(found).data)


class Claim(APIView):
    @extend_schema(request=serializers.ClaimInput, responses=serializers.ClaimOutput)
    def post(self, request: Request, query: int) -> Response:
        """Lends you the next items for ten minutes. Empty only when nothing is left for you."""
        found = query_for(request, query, Role.ANNOTATOR)
        lent = claim(query=found, person=person_of(request), **validated(serializers.ClaimInput, request.data))
        return Response(serializers.ClaimOutput(lent).data)


class Held(APIView):
    @extend_schema(responses=serializers.HeldOutput)
    def get(self, request: Request, query: int) -> Response:
        """The tasks that you hold and have not voted on."""
        tasks = held_by(query=query_for(request, query, Role.ANNOTATOR), person=person_of(request))
        return Response(serializers.HeldOutput({"tasks": tasks}).data)


class Release(APIView):
    @extend_schema(request=serializers.ReleaseInput, responses={204: None})
    def post(self, request: Request, query: int) -> Response:
        """Gives tasks back before their lease ends."""
        found = query_for(request, query, Role.ANNOTATOR)
        release(query=found, person=person_of(request), **validated(serializers.ReleaseInput, request.data))
        return Response(status=204)


class Votes(ListView):
    @extend_schema(parameters=[serializers.HistoryInput], responses=serializers.HistoryOutput(many=True))
    def get(self, request: Request, query: int) -> Response:
        """Your own standing votes."""
        tasks = query_for(request, query, Role.ANNOTATOR).tasks.filter(person=person_of(request)).exclude(verdict="")
        if only := validated(serializers.HistoryInput, request.query_params)["task"]:
            tasks = tasks.filter(id__in=only)
        return paged_reply(request, tasks.select_related("item"), serializers.HistoryOutput)

    @extend_schema(request=serializers.VotesInput, responses=serializers.VotesOutput)
    def post(self, request: Request, query: int) -> Response:
        """Stores votes for good, all or none. Sending them again changes nothing."""
        found = query_for(request, query, Role.ANNOTATOR)
        ballots = [Ballot(**vote) for vote in validated(serializers.VotesInput, request.data)["votes"]]

        tasks = cast_with_rivals(query=found, person=person_of(request), ballots=ballots)
        return Response(serializers.VotesOutput({"standing": tasks}).data)


class Progress(APIView):
    @extend_schema(responses=serializers.ProgressOutput)
    def get(self, request: Request, query: int) -> Response:
        """The matches that you have found against the images that you have seen."""
        progress = own_progress(query=query_for(request, query, Role.ANNOTATOR), person=person_of(request))
        return Response(serializers.ProgressOutput(progress).data)
