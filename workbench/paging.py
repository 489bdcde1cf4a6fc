"""Long lists, cut by id so that a late page costs what the first does."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from rest_framework.pagination import CursorPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from retrieval.wording import _
from workbench.errors import Refusal
from workbench.inputs import Id, validated


class Cursor(CursorPagination):
    ordering = "id"
    page_size = 500

    def page_of(self, rows: QuerySet[Any], request: Request) -> list[Any]:
        try:
            return self.paginate_queryset(rows, request) or []
        except ValueError:
            raise Refusal(_("The cursor is not one that this list gave.")) from None


class ListView(APIView):
    """Tells the schema that a GET here answers with `paged_reply`."""

    pagination_class = Cursor


def paged_reply(request: Request, rows: QuerySet[Any], serializer: type[Serializer]) -> Response:
    cursor = Cursor()
    return cursor.get_paginated_response(serializer(cursor.page_of(rows, request), many=True).data)


class PageInput(Serializer):
    before = Id(required=False)


@dataclass(frozen=True)
class Page:
    rows: list[Any]
    older: int | None  # the `before` of the next page


def newest_first(request: HttpRequest, rows: QuerySet[Any], size: int = 48) -> Page:
    if before := validated(PageInput, request.GET).get("before"):
        rows = rows.filter(id__lt=before)

    found = list(rows.order_by("-id")[: size + 1])
    return Page(found[:size], found[size - 1].id if len(found) > size else None)
