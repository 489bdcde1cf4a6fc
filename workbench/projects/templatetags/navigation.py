from django import template

from workbench.projects.access import role_of
from workbench.projects.models import Person, Project, Role

register = template.Library()

PLACES = (
    ("imagery", "Imagery", Role.ADMIN),
    ("search", "Search", Role.EXPERT),
    ("queries", "Label", Role.ANNOTATOR),
    ("review", "Review", Role.EXPERT),
    ("exports", "Export", Role.ADMIN),
    ("settings", "Settings", Role.ADMIN),
)
INNER_PAGES = {"rasters": "imagery", "skipped": "imagery", "label": "queries", "history": "queries", "labels": "review"}


@register.filter
def place(route: str) -> str:
    return INNER_PAGES.get(route, route)


@register.simple_tag
def places(person: Person, project: Project | None) -> dict[str, str]:
    """The places that this person's role opens: each route's name, and its title."""
    role = role_of(person, project.id) if project else None
    return {route: title for route, title, needed in PLACES if role and role.covers(needed)}
