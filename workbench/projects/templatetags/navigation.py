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
# The tabs inside a place, which whoever may open the place may open too.
SECTIONS = {
    "imagery": {
        "imagery": "Images",
        "tables": "Tables",
        "reports": "Reports",
        "rasters": "Chips and colours",
        "scales": "Scales",
        "base-map": "Base map",
    },
    "search": {"search": "Search", "proposals": "From reports", "thesaurus": "Thesaurus", "weights": "Weights"},
    "review": {"review": "Disputes and labels", "unusable": "Unusable"},
    "settings": {"settings": "People", "changes": "Changes"},
}
INNER_PAGES = {
    **{"skipped": "imagery", "table": "tables", "report": "reports", "proposal": "proposals"},
    **{"label": "queries", "history": "queries", "labels": "review", "member": "settings"},
}


@register.filter
def section(route: str) -> str:
    return INNER_PAGES.get(route, route)


@register.filter
def place(route: str) -> str:
    return next((place for place, tabs in SECTIONS.items() if section(route) in tabs), section(route))


@register.filter
def sections(route: str) -> dict[str, str]:
    return SECTIONS.get(place(route), {})


@register.simple_tag
def places(person: Person, project: Project | None) -> dict[str, str]:
    """The places that this person's role opens: each route's name, and its title."""
    role = role_of(person, project.id) if project else None
    return {route: title for route, title, needed in PLACES if role and role.covers(needed)}
