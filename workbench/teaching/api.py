from django.utils.translation import gettext
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from workbench.annotation.queries import query_for
from workbench.errors import Refusal
from workbench.paging import Cursor, ListView
from workbench.projects.models import Role
from workbench.teaching.listing import all_labels
from workbench.teaching.refreshing import bring_up_to_date
from workbench.teaching.serializers import ListedLabelOutput


class ByItem(Cursor):
    ordering = "item_id"


class Labels(ListView):
    @extend_schema(responses=ListedLabelOutput(many=True))
    def get(self, request: Request, query: int) -> Response:
        """The query's labels, by item. With the goal `teach`, the first page brings the model's up to date.

        For experts.
        """
        found, cursor = query_for(request, query, Role.EXPERT), ByItem()
        if cursor.cursor_query_param not in request.query_params:
            bring_up_to_date(found)

        try:
            page = cursor.paginate_queryset(all_labels(found), request)  # type: ignore[arg-type]
        except (ValueError, OverflowError):
            raise Refusal(gettext("The cursor is not one that this list gave.")) from None
        return cursor.get_paginated_response(ListedLabelOutput(page, many=True).data)
