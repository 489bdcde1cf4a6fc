from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.annotation.queries import query_for
from workbench.assigning import serializers
from workbench.assigning.controls import control
from workbench.assigning.pieces import piece_of, pieces_for
from workbench.assigning.reopening import dismiss_new_images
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
