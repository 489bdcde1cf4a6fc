from contextlib import suppress
from dataclasses import replace
from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from retrieval.change.reading import Change
from retrieval.context.conditions import Conditions
from workbench.catalog.status import ingest_status
from workbench.errors import USER_ERRORS, describe
from workbench.inputs import validated
from workbench.maps.base_maps import allow_base_map, base_map_of
from workbench.projects.access import project_for
from workbench.projects.models import Project, Role
from workbench.reports.lookup import read_search
from workbench.search.addresses import address_of, as_fields, asked_in
from workbench.search.choices import choices_of
from workbench.search.conditions import with_term
from workbench.search.mapping import has_places
from workbench.search.probes import add_example
from workbench.search.serializers import MAX_TOP, ExampleInput, SoughtInput, TopInput, asks_something
from workbench.search.tasks import score
from workbench.search.terms import terms_of
from workbench.search.trained import can_rerank

PAGE = 48


def search(request: HttpRequest, project: str) -> HttpResponse:
    """A mistake is shown beside the search as it was, so that it can be mended there."""
    found, asked = project_for(request, project, Role.EXPERT), asked_in(request.GET)
    sought, how = validated(SoughtInput, asked), validated(TopInput, {"top": PAGE, **asked})
    page: dict[str, Any] = {"text": sought["text"], "sought": sought}

    try:
        if "by" in request.GET:
            return redirect(request.path + address_of(_narrowed(sought, request.GET)))
        if "later" in request.GET:
            corrected = Change(request.GET.get("earlier", "").strip(), request.GET.get("later", "").strip())
            return redirect(request.path + address_of(sought, text=str(corrected)))
        if "was" in request.GET:
            return redirect(request.path + address_of(_retyped(found, sought, request.GET["was"])))
        if asks_something(sought):
            page |= _found(found, {**sought, **how})
    except USER_ERRORS as error:
        page["mistake"] = describe(error)
        # A point has no term to remove it by. The rest of the search stands.
        if sought.pop("point", None) and asks_something(sought):
            with suppress(*USER_ERRORS):
                page |= _found(found, {**sought, **how})

    page |= {"project": found, "status": ingest_status(found), "choices": choices_of(found)}
    page |= _links(found, sought, page["sought"])
    if has_places(found):
        page["map"] = _map(found, page["sought"], page.get("results", []))

    response = render(request, "search/search.html", page)
    allow_base_map(response, found)
    return response


@require_POST
def search_by_upload(request: HttpRequest, project: str) -> HttpResponse:
    found = project_for(request, project, Role.EXPERT)
    sought = validated(SoughtInput, asked_in(request.POST))

    example = add_example(project=found, **validated(ExampleInput, request.FILES))
    return redirect(
        reverse("search", args=[found.name]) + address_of(sought, examples=[*sought["examples"], example.id])
    )


def _found(project: Project, asked: dict[str, Any]) -> dict[str, Any]:
    """`sought` is then the search as it was understood, which every link and form goes on from."""
    reply, top = score(project.id, **asked), asked["top"]
    context = reply["context"] or asked.get("context")
    sought = {**asked, "text": reply["look"], "like": reply["like"], "point": None, "context": context}
    sought |= {"filters": reply["filters"]} if project.of_pairs else {}

    more = min(2 * top, MAX_TOP) if top == len(reply["results"]) < MAX_TOP else None
    told = {name: reply[name] for name in ("results", "notice", "reading")}
    is_plain = not any(sought[name] for name in ("rerank", "like", "unlike", "examples"))
    told["can_rerank"] = is_plain and sought["text"] and can_rerank(project.id)
    return {"asked": True, **told, "sought": sought, "more": more}


def _narrowed(sought: dict[str, Any], form: QueryDict) -> dict[str, Any]:
    term = form.get("by", ""), form.get("value") or (form.get("least", ""), form.get("most", ""))
    if form.get("how") == "only" or term[0] == "words":
        return validated(SoughtInput, {**sought, "filters": with_term(sought.get("filters", {}), *term)})
    return validated(
        SoughtInput, {**sought, "context": [with_term(one, *term) for one in sought.get("context") or [{}]]}
    )


def _retyped(project: Project, sought: dict[str, Any], was: str) -> dict[str, Any]:
    """What a new text says takes the place of what was read from the last one, its crop too."""
    if sought["text"] == was:
        return sought

    _, read = read_search(project.id, sought["text"])
    context = [
        replace(one, zones=read.zones or one.zones, attributes={**one.attributes, **read.attributes}).as_json()
        for one in map(Conditions.from_json, sought.get("context", ()))
    ]
    return {**sought, "context": context or None}


def _links(project: Project, typed: dict[str, Any], sought: dict[str, Any]) -> dict[str, Any]:
    chosen = project.items.select_related("chip__scene").in_bulk([*sought["like"], *sought["unlike"]])
    images = {item.id: item.image_url for item in chosen.values()}

    examples = [
        {
            "kind": kind,
            "image": reverse("api:example-image", args=[one]) if kind == "examples" else images.get(one),
            "without": address_of(sought, **{kind: [other for other in sought[kind] if other != one]}),
        }
        for kind in ("like", "examples", "unlike")
        for one in sought[kind]
    ]
    terms = terms_of(sought.get("filters") or {}, sought.get("context") or [])
    return {
        "examples": examples,
        "terms": [(term, address_of(sought, **term.removal)) for term in terms],
        "address": address_of(sought),
        "look_address": address_of(sought, filters=None, context=None),
        "fields": as_fields(sought),
        "fields_beside_reading": as_fields({**sought, "text": ""}),
        # What was only just read from the text is left out, so that the next text is read afresh.
        "fields_beside_text": as_fields(
            {**sought, "text": "", **{name: typed.get(name) for name in ("context", "filters")}}
        ),
    }


def _map(project: Project, sought: dict[str, Any], results: list[dict[str, Any]]) -> dict[str, Any]:
    placed = [{**result, "rank": rank} for rank, result in enumerate(results, start=1) if result["footprint"]]
    return {
        "project": project.name,
        "revision": project.vector_set.revision,
        "base": base_map_of(project),
        "sought": {
            name: value for name, value in sought.items() if value is not None and name not in TopInput().fields
        },
        "results": [
            {name: one[name] for name in ("item", "name", "rank", "label", "footprint", "date")} for one in placed
        ],
    }
