from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.catalog.archives import checked_path, skipped_files, start_ingest
from workbench.catalog.demo import start_demo
from workbench.catalog.images import render_image
from workbench.catalog.models import Item
from workbench.catalog.serializers import FolderInput, ImageInput, ItemOutput, SkippedOutput, UploadInput, UploadOutput
from workbench.catalog.showing import showing
from workbench.catalog.uploads import ingest_uploads
from workbench.downloads import DownloadView
from workbench.inputs import validated
from workbench.jobs.api import JobOutput
from workbench.paging import ListView, paged_reply
from workbench.projects.access import project_for, require_owner
from workbench.projects.models import Role
from workbench.projects.serializers import ProjectOutput


class Ingest(APIView):
    @extend_schema(request=FolderInput, responses={202: JobOutput})
    def post(self, request: Request, project: str) -> Response:
        """Ingests a folder, zip or STAC file on the server. For the site's owner."""
        found = project_for(request, project, Role.ADMIN)
        require_owner(request)

        path = checked_path(validated(FolderInput, request.data)["path"])
        return Response(JobOutput(start_ingest(project=found, path=path)).data, status=202)


class Uploads(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=UploadInput, responses={202: UploadOutput})
    def post(self, request: Request, project: str) -> Response:
        """Ingests up to 200 uploaded images, zips or STAC files. For admins."""
        found = project_for(request, project, Role.ADMIN)
        jobs = ingest_uploads(project=found, **validated(UploadInput, request.data))
        return Response(UploadOutput({"jobs": jobs}).data, status=202)


class Demo(APIView):
    @extend_schema(request=None, responses={202: ProjectOutput})
    def post(self, request: Request) -> Response:
        """Makes a project of synthetic imagery. For the site's owner."""
        require_owner(request)
        return Response(ProjectOutput(start_demo()).data, status=202)


class Items(ListView):
    @extend_schema(responses=ItemOutput(many=True))
    def get(self, request: Request, project: str) -> Response:
        """The project's items. For experts."""
        items = project_for(request, project, Role.EXPERT).items.select_related("chip__scene")
        return paged_reply(request, items, ItemOutput)


class Skipped(ListView):
    @extend_schema(responses=SkippedOutput(many=True))
    def get(self, request: Request, project: str) -> Response:
        """The files that were not ingested, each with its cause. For admins."""
        return paged_reply(request, skipped_files(project_for(request, project, Role.ADMIN)), SkippedOutput)


class Image(DownloadView):
    @extend_schema(parameters=[ImageInput], responses={(200, "image/jpeg"): bytes})
    def get(self, request: Request, item: int) -> HttpResponse:
        """An item's image, at most 640 pixels across unless `full`. A pair has two side by side. For members."""
        with showing(request, item) as found:
            data = render_image(found, **validated(ImageInput, request.GET))

        # A pair's address does not follow its earlier side, or its dates.
        kept = "max-age=600" if found.kind == Item.Kind.PAIR else "max-age=604800, immutable"
        return HttpResponse(data, "image/jpeg", headers={"Cache-Control": f"private, {kept}"})
