from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.catalog.showing import showing
from workbench.downloads import DownloadView
from workbench.inputs import validated
from workbench.projects.access import project_for, require
from workbench.projects.models import Role
from workbench.search.explaining import explain
from workbench.search.mapping import map_features
from workbench.search.models import Example
from workbench.search.probes import add_example
from workbench.search.serializers import ExampleInput, ExampleOutput, LookInput, MapInput, SearchInput, SearchOutput
from workbench.search.tasks import score


class Search(APIView):
    @extend_schema(request=SearchInput, responses=SearchOutput)
    def post(self, request: Request, project: str) -> Response:
        """Ranks the project's items. For experts: the scores show what others have voted."""
        found = project_for(request, project, Role.EXPERT)
        return Response(score(found.id, **validated(SearchInput, request.data)))


class Map(APIView):
    @extend_schema(request=MapInput, responses=dict)
    def post(self, request: Request, project: str) -> Response:
        """GeoJSON for a search's map. A feature's `kind` is `footprint`, `cell`, `zone` or `label`. For experts."""
        return Response(map_features(project_for(request, project, Role.EXPERT), **validated(MapInput, request.data)))


class Heat(DownloadView):
    @extend_schema(parameters=[LookInput], responses={(200, "image/jpeg"): bytes})
    def get(self, request: Request, item: int) -> HttpResponse:
        """The item's image under a heat map of what fits the search, at the scale that won. For experts."""
        with showing(request, item, Role.EXPERT) as found:
            data = explain(found, **validated(LookInput, request.GET))
        return HttpResponse(data, "image/jpeg", headers={"Cache-Control": "private, max-age=600"})


class Examples(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=ExampleInput, responses={201: ExampleOutput})
    def post(self, request: Request, project: str) -> Response:
        """Takes an image from outside the archive, to name in `examples`. For experts."""
        found = project_for(request, project, Role.EXPERT)
        example = add_example(project=found, **validated(ExampleInput, request.data))
        return Response(ExampleOutput(example).data, status=201)


class ExampleImage(DownloadView):
    @extend_schema(responses={(200, "image/jpeg"): bytes})
    def get(self, request: Request, example: int) -> HttpResponse:
        """An uploaded example's thumbnail. For members."""
        found = get_object_or_404(Example, id=example)
        require(request, found.project_id, Role.ANNOTATOR)
        return HttpResponse(bytes(found.thumbnail), "image/jpeg")
