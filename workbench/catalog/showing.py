"""Guards every route that answers with an item's pixels."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from retrieval.errors import InputError
from retrieval.wording import _
from workbench.catalog.models import Item
from workbench.errors import Refusal
from workbench.projects.access import require
from workbench.projects.models import Role


@contextmanager
def showing(request: HttpRequest, item_id: int, needed: Role = Role.ANNOTATOR) -> Iterator[Item]:
    item = get_object_or_404(Item.objects.select_related("file__archive", "chip__scene"), id=item_id)
    require(request, item.project_id, needed)
    try:
        yield item
    except InputError as error:
        # The cause may name a path on the server, which is not every member's to know.
        raise Refusal(
            _("A file that %(name)s needs is gone, has changed or is damaged.", name=item.name), status=410
        ) from error
