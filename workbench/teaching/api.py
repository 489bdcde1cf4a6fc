from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from workbench.annotation import serializers
from workbench.annotation.models import Label
from workbench.annotation.queries import query_for
from workbench.paging import ListView, paged_reply
from workbench.projects.models import Role


class Labels(ListView):
    @extend_schema(responses=serializers.LabelOutput(many=True))
    def get(self, request: Request, query: int) -> Response:
        """The query's labels. For experts."""
        labels = Label.objects.filter(query=query_for(request, query, Role.EXPERT))
        return paged_reply(request, labels.select_related("item"), serializers.LabelOutput)
