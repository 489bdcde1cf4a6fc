"""A change map as a file."""

from collections.abc import Iterable
from typing import Any

from django.http import StreamingHttpResponse

from retrieval.change.maps import as_geojson, as_geotiff
from workbench.changemaps.scoring import QUERY_THRESHOLD, SEARCH_THRESHOLD, scored
from workbench.projects.models import Project

KINDS = {"geojson": ("application/geo+json", "geojson"), "geotiff": ("image/tiff", "tif")}


def usual_threshold(query: int | None) -> float:
    return QUERY_THRESHOLD if query else SEARCH_THRESHOLD


def map_bytes(
    project: Project, *, kind: str, threshold: float | None, most: int | None, **asked: Any
) -> Iterable[bytes]:
    """GeoJSON has the pairs that reach the threshold. A GeoTIFF has every score, and a band for those."""
    found, least = scored(project, **asked), usual_threshold(asked.get("query")) if threshold is None else threshold
    if kind == "geotiff":
        return [as_geotiff(found.shapes, found.scores, least)]

    count = min(int((found.scores >= least).sum()), most or len(found.items))
    return as_geojson(found.shapes[:count], found.properties(count))


def map_reply(project: Project, asked: dict[str, Any]) -> StreamingHttpResponse:
    content_type, suffix = KINDS[asked["kind"]]
    headers = {"Content-Disposition": f'attachment; filename="change-map.{suffix}"'}
    return StreamingHttpResponse(map_bytes(project, **asked), content_type, headers=headers)
