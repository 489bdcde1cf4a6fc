from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.annotation.queries import query_for
from workbench.annotation.serializers import QueryOutput
from workbench.assigning import serializers
from workbench.assigning.controls import control
from workbench.assigning.meaning import change_meaning
from workbench.assigning.pieces import piece_of, pieces_for
from workbench.assigning.reopening import dismiss_new_images
from workbench.assigning.starting import advise, start
from workbench.inputs import validated
from workbench.projects.access import person_of, project_for
from workbench.projects.models import Role


class WorkList(APIView):
    @extend_schema(responses=serializers.WorkListOutput)
    def get(self, request: Request, project: str) -> Response:
        """The queries and class sets in their order, and then the closed ones. An annotator gets their own."""
        pieces = pieces_for(person_of(request), project_for(request, project, Role.ANNOTATOR))
        return Response(serializers.WorkListOutput({"results": pieces, "next": None}).data)


class Work(APIView):
    @extend_schema(responses=serializers.WorkOutput)
    def get(self, request: Request, query: int) -> Response:
        """A query's state, assignees and place in the order. For experts."""
        return Response(serializers.WorkOutput(piece_of(query_for(request, query, Role.EXPERT))).data)

    @extend_schema(request=serializers.ControlInput, responses=serializers.WorkOutput)
    def patch(self, request: Request, query: int) -> Response:
        """Assigns, moves, pauses, closes or opens a query, with the rest of its class set. For experts."""
        found = query_for(request, query, Role.EXPERT)
        control(found, **validated(serializers.ControlInput, request.data))
        return Response(serializers.WorkOutput(piece_of(found)).data)


class DismissNewImages(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, query: int) -> Response:
        """Keeps a closed query closed to the imagery that has come since. For experts."""
        dismiss_new_images(query_for(request, query, Role.EXPERT))
        return Response(status=204)


class Meaning(APIView):
    @extend_schema(request=serializers.MeaningInput, responses=QueryOutput)
    def post(self, request: Request, query: int) -> Response:
        """Changes what a query means. After a recheck, the reply is the query that takes its place. For experts."""
        found = query_for(request, query, Role.EXPERT)
        changed = change_meaning(found, author=person_of(request), **validated(serializers.MeaningInput, request.data))
        return Response(QueryOutput(changed).data)


class Start(APIView):
    @extend_schema(parameters=[serializers.StartInput], responses=serializers.AdviceOutput)
    def get(self, request: Request, project: str) -> Response:
        """The most useful work for you, and whether to leave the query that you are on for it. It changes nothing."""
        return Response(serializers.AdviceOutput(advise(**_asked(request, project, request.query_params))).data)

    @extend_schema(request=serializers.StartInput, responses=serializers.AdviceOutput)
    def post(self, request: Request, project: str) -> Response:
        """The same. If you are to move, it also gives back the tasks that you hold in the query that you leave."""
        return Response(serializers.AdviceOutput(start(**_asked(request, project, request.data))).data)


def _asked(request: Request, project: str, data: Any) -> dict[str, Any]:
    found, asked = project_for(request, project, Role.ANNOTATOR), validated(serializers.StartInput, data)
    query = get_object_or_404(found.queries, id=asked["query"]) if "query" in asked else None
    return {"project": found, "person": person_of(request), "query": query, "spent": asked["spent"]}
