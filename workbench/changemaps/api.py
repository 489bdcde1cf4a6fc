from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from workbench.changemaps.serializers import ChangeMapInput
from workbench.changemaps.writing import KINDS, map_reply
from workbench.downloads import DownloadView
from workbench.inputs import validated
from workbench.projects.access import project_for
from workbench.projects.models import Role


class ChangeMap(DownloadView):
    @extend_schema(request=ChangeMapInput, responses={(200, media): bytes for media, _suffix in KINDS.values()})
    def post(self, request: Request, project: str) -> StreamingHttpResponse:
        """Scores every pair that the filters keep, and gives a map in longitude and latitude. For experts."""
        return map_reply(project_for(request, project, Role.EXPERT), validated(ChangeMapInput, request.data))
