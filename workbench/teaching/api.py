from typing import Any

from django.utils.translation import gettext
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.annotation.queries import query_for
from workbench.errors import Refusal
from workbench.inputs import validated
from workbench.paging import Cursor, ListView
from workbench.projects.models import Role
from workbench.teaching.goals import set_goal
from workbench.teaching.listing import all_labels
from workbench.teaching.outcome import outcome_of
from workbench.teaching.refreshing import bring_up_to_date, is_current
from workbench.teaching.serializers import GoalInput, ListedLabelOutput, TeachingOutput


class ByItem(Cursor):
    ordering = "item_id"

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        reply = super().get_paginated_response_schema(schema)
        reply["properties"]["is_current"] = {"type": "boolean", "description": "False while the model's labels lag."}
        return reply


class Labels(ListView):
    pagination_class = ByItem

    @extend_schema(responses=ListedLabelOutput(many=True))
    def get(self, request: Request, query: int) -> Response:
        """The query's labels, by item. The first page brings the model's up to date. For experts."""
        found, cursor = query_for(request, query, Role.EXPERT), ByItem()
        current = is_current(found) if request.query_params.get("cursor") else bring_up_to_date(found)
        try:
            page: Any = cursor.paginate_queryset(all_labels(found), request)  # type: ignore[arg-type]
        except ValueError, OverflowError:
            raise Refusal(gettext("The cursor is not one that this list gave.")) from None

        reply = cursor.get_paginated_response(ListedLabelOutput(page, many=True).data)
        reply.data["is_current"] = current
        return reply


class Teaching(APIView):
    @extend_schema(responses=TeachingOutput)
    def get(self, request: Request, query: int) -> Response:
        """Brings the model's labels up to date, and says how far it has come. For experts."""
        found = query_for(request, query, Role.EXPERT)
        bring_up_to_date(found)
        return Response(TeachingOutput(outcome_of(found)).data)

    @extend_schema(request=GoalInput, responses=TeachingOutput)
    def patch(self, request: Request, query: int) -> Response:
        """Sets the goal of the query, and of the rest of its class set. For experts."""
        set_goal(query_for(request, query, Role.EXPERT), **validated(GoalInput, request.data))
        return self.get(request, query)
