from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from workbench.changemaps.serializers import ChangeMapInput
from workbench.changemaps.writing import map_reply, usual_threshold
from workbench.inputs import validated
from workbench.maps.base_maps import allow_base_map, base_map_of
from workbench.projects.access import project_for
from workbench.projects.models import Role
from workbench.search.addresses import address_of, as_fields, asked_in

MOST_SHOWN = 20_000


def change_map(request: HttpRequest, project: str) -> HttpResponseBase:
    """With `kind` in its address, it is the download."""
    found, asked = project_for(request, project, Role.EXPERT), validated(ChangeMapInput, asked_in(request.GET))
    if "kind" in request.GET:
        return map_reply(found, asked)

    query = get_object_or_404(found.queries, id=asked["query"]) if asked["query"] else None
    shown = {name: value for name, value in asked.items() if value is not None} | {"threshold": 0, "most": MOST_SHOWN}
    context = {
        **{"project": found, "query": query, "text": query.text if query else asked["text"]},
        **{"fields": as_fields(asked), "address": address_of(asked)},
        "threshold": str(usual_threshold(asked["query"]) if asked["threshold"] is None else asked["threshold"]),
        "map": {"project": found.name, "base": base_map_of(found), "asked": shown},
    }
    return allow_base_map(render(request, "changemaps/map.html", context), found)
