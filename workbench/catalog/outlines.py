"""The field polygons that a project's rasters are cut by, in place of squares."""

from collections.abc import Mapping

import shapely
from django.db import transaction
from shapely.geometry.base import BaseGeometry

from retrieval.imagery.fields import Fields, polygons_in
from retrieval.imagery.places import is_on_earth
from retrieval.wording import _
from workbench.catalog.models import Outline
from workbench.catalog.redoing import cut_again
from workbench.errors import Refusal
from workbench.projects.models import Project

MAX_ID_LENGTH = 200


def set_outlines(*, project: Project, outlines: Mapping[str, BaseGeometry]) -> None:
    """By id, in longitude and latitude. With none, the project goes back to squares. No label is lost."""
    polygons = {field: _checked(field, geometry) for field, geometry in outlines.items()}
    wanted = {field: polygon.wkb for field, polygon in polygons.items() if not polygon.is_empty}
    if outlines and not wanted:
        raise Refusal(_("None of these fields is a polygon."))

    with transaction.atomic():
        if wanted != _stored(project):
            project.outlines.all().delete()
            Outline.objects.bulk_create(
                Outline(project=project, field=field, polygon=wanted[field]) for field in wanted
            )
            cut_again(project)


def has_outlines(project: Project) -> bool:
    return project.outlines.exists()


def fields_of(project: Project) -> Fields | None:
    stored = _stored(project)
    return Fields({field: shapely.from_wkb(polygon) for field, polygon in stored.items()}) if stored else None


def _stored(project: Project) -> dict[str, bytes]:
    return {field: bytes(polygon) for field, polygon in project.outlines.values_list("field", "polygon")}


def _checked(field: str, geometry: BaseGeometry) -> BaseGeometry:
    if not 0 < len(field) <= MAX_ID_LENGTH or "\0" in field:
        raise Refusal(
            _("A field's id has 1 to %(most)s characters, unlike %(name)s.", most=MAX_ID_LENGTH, name=repr(field[:30]))
        )

    polygon = polygons_in(geometry)
    if not is_on_earth(polygon):
        raise Refusal(_("The field %(field)s is not in longitude and latitude.", field=field))
    return polygon
