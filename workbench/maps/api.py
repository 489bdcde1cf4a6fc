import io

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.catalog.showing import showing
from workbench.downloads import DownloadView
from workbench.inputs import validated
from workbench.maps.base_maps import base_map_of, set_base_map
from workbench.maps.dates import dates_of
from workbench.maps.looks import draw_look
from workbench.maps.offering import looks_offered
from workbench.maps.serializers import BaseMapInput, DatesOutput, LookInput, OfferOutput, TileInput
from workbench.maps.tiles import draw_tile
from workbench.projects.access import project_for
from workbench.projects.models import Project, Role


class Tile(DownloadView):
    @extend_schema(parameters=[TileInput], responses={(200, "image/png"): bytes})
    def get(self, request: Request, project: str, z: int, x: int, y: int) -> HttpResponse:
        """A Web Mercator tile of the project's rasters, the newest on top. For experts.

        With `Retry-After`, some scenes are still grey, and asking again draws more of them.
        """
        found = project_for(request, project, Role.EXPERT)
        tile = draw_tile(found, z, x, y, **validated(TileInput, request.GET))

        out = io.BytesIO()
        tile.image.save(out, "PNG", compress_level=1)
        headers = {"Cache-Control": "private, max-age=300"} if tile.is_finished else {"Retry-After": "1"}
        return HttpResponse(out.getvalue(), "image/png", headers=headers)


class ProjectBaseMap(APIView):
    @extend_schema(responses=BaseMapInput)
    def get(self, request: Request, project: str) -> Response:
        """The base map, whose `url` is empty if there is none. For experts."""
        return self._reply(project_for(request, project, Role.EXPERT))

    @extend_schema(request=BaseMapInput, responses=BaseMapInput)
    def put(self, request: Request, project: str) -> Response:
        """Chooses the base map. For admins."""
        found = project_for(request, project, Role.ADMIN)
        set_base_map(project=found, **validated(BaseMapInput, request.data))
        return self._reply(found)

    def _reply(self, project: Project) -> Response:
        return Response(base_map_of(project) or {"url": "", "attribution": ""})


class Looks(APIView):
    @extend_schema(responses=OfferOutput)
    def get(self, request: Request, project: str) -> Response:
        """The other looks that some of the project's items have. For members."""
        return Response(OfferOutput(looks_offered(project_for(request, project, Role.ANNOTATOR))).data)


class Dates(APIView):
    @extend_schema(responses=DatesOutput)
    def get(self, request: Request, item: int) -> Response:
        """The dates on which an item's ground was seen. For members."""
        with showing(request, item) as found:
            return Response(DatesOutput({"dates": dates_of(found)}).data)


class Look(DownloadView):
    @extend_schema(parameters=[LookInput], responses={(200, "image/jpeg"): bytes})
    def get(self, request: Request, item: int) -> HttpResponse:
        """An item in other colours, among its surroundings or on another date. 409 says why not. For members."""
        with showing(request, item) as found:
            data = draw_look(found, **validated(LookInput, request.GET))
        return HttpResponse(data, "image/jpeg", headers={"Cache-Control": "private, max-age=600"})
