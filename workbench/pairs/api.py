from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from retrieval.wording import _
from workbench.catalog.models import Item, Pair
from workbench.catalog.serializers import ImageInput, SkippedOutput
from workbench.catalog.showing import showing
from workbench.downloads import DownloadView
from workbench.errors import Refusal
from workbench.inputs import validated
from workbench.paging import ListView, paged_reply
from workbench.pairs.couples import unmatched_rows
from workbench.pairs.heat import change_image
from workbench.pairs.serializers import PairOutput, PairsInput, PairsOutput
from workbench.pairs.switching import set_pairs
from workbench.pairs.unmatched import unmatched_files
from workbench.projects.access import project_for
from workbench.projects.models import Project, Role


class Pairs(APIView):
    parser_classes = [JSONParser, MultiPartParser]

    @extend_schema(responses=PairsOutput)
    def get(self, request: Request, project: str) -> Response:
        """Whether the project compares dates, and how far its files are matched. For admins."""
        return self._reply(project_for(request, project, Role.ADMIN), 200)

    @extend_schema(request=PairsInput, responses={202: PairsOutput})
    def post(self, request: Request, project: str) -> Response:
        """Chooses pairs or single images, takes a table of pairs, and matches the files again. For admins."""
        found = project_for(request, project, Role.ADMIN)
        set_pairs(project=found, **validated(PairsInput, request.data))
        return self._reply(found, 202)

    def _reply(self, project: Project, status: int) -> Response:
        state = {
            "of_pairs": project.of_pairs,
            "pairs": project.items.filter(kind=Item.Kind.PAIR, retired=False).count(),
            "unmatched_files": unmatched_files(project).count(),
            "table_rows": project.listed_pairs.count(),
            "unmatched_lines": [row.line for row in unmatched_rows(project)],
        }
        return Response(PairsOutput(state).data, status=status)


class Unmatched(ListView):
    @extend_schema(responses=SkippedOutput(many=True))
    def get(self, request: Request, project: str) -> Response:
        """The files that are in no pair, each with its cause. For admins."""
        return paged_reply(request, unmatched_files(project_for(request, project, Role.ADMIN)), SkippedOutput)


class Sides(APIView):
    @extend_schema(responses=PairOutput)
    def get(self, request: Request, item: int) -> Response:
        """The names and dates of a pair's two images. For members."""
        with showing(request, item) as found:
            pair = _pair_of(found)
        before, after = (
            {"name": pair.before.name, "date": pair.before_date},
            {"name": pair.after.name, "date": pair.after_date},
        )
        return Response(PairOutput({"before": before, "after": after}).data)


class Change(DownloadView):
    @extend_schema(parameters=[ImageInput], responses={(200, "image/jpeg"): bytes})
    def get(self, request: Request, item: int) -> HttpResponse:
        """A pair under a heat map of what differs between its dates. For members."""
        with showing(request, item) as found:
            data = change_image(_pair_of(found).item, side=validated(ImageInput, request.GET)["side"])
        return HttpResponse(data, "image/jpeg", headers={"Cache-Control": "private, max-age=600"})


def _pair_of(item: Item) -> Pair:
    if item.kind != Item.Kind.PAIR:
        raise Refusal(_("%(name)s is not a pair.", name=item.name), status=409)
    return item.pair
