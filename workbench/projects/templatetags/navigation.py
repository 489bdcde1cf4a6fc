from collections.abc import Mapping

from django import template
from django.utils.translation import get_language, pgettext_lazy

from workbench.projects.access import role_of
from workbench.projects.languages import script_catalogue_url
from workbench.projects.models import Person, Project, Role

register = template.Library()

PLACES = (
    ("imagery", pgettext_lazy("place", "Imagery"), Role.ADMIN),
    ("search", pgettext_lazy("place", "Search"), Role.EXPERT),
    ("queries", pgettext_lazy("place", "Label"), Role.ANNOTATOR),
    ("review", pgettext_lazy("place", "Review"), Role.EXPERT),
    ("exports", pgettext_lazy("place", "Export"), Role.ADMIN),
    ("settings", pgettext_lazy("place", "Settings"), Role.ADMIN),
)
# The tabs inside a place, which whoever may open the place may open too.
SECTIONS = {
    "imagery": {
        "imagery": pgettext_lazy("tab", "Images"),
        "pairs": pgettext_lazy("tab", "Pairs"),
        "tables": pgettext_lazy("tab", "Tables"),
        "reports": pgettext_lazy("tab", "Reports"),
        "rasters": pgettext_lazy("tab", "Chips and colours"),
        "scales": pgettext_lazy("tab", "Scales"),
        "base-map": pgettext_lazy("tab", "Base map"),
    },
    "search": {
        "search": pgettext_lazy("tab", "Search"),
        "proposals": pgettext_lazy("tab", "From reports"),
        "thesaurus": pgettext_lazy("tab", "Thesaurus"),
        "weights": pgettext_lazy("tab", "Weights"),
        "improve": pgettext_lazy("tab", "Improve search"),
    },
    "queries": {
        "queries": pgettext_lazy("tab", "Queries"),
        "describe": pgettext_lazy("tab", "Describe"),
        "rulings-against-me": pgettext_lazy("tab", "Rulings against me"),
    },
    "review": {
        "review": pgettext_lazy("tab", "Disputes and labels"),
        "unusable": pgettext_lazy("tab", "Unusable"),
        "captions": pgettext_lazy("tab", "Captions"),
        "captioning": pgettext_lazy("tab", "Captions by models"),
        "class-sets": pgettext_lazy("tab", "Class sets"),
        "dashboard": pgettext_lazy("tab", "Dashboard"),
    },
    "exports": {"exports": pgettext_lazy("tab", "Export"), "imports": pgettext_lazy("tab", "Import")},
    "settings": {
        "settings": pgettext_lazy("tab", "People"),
        "changes": pgettext_lazy("tab", "Changes"),
        "encoder": pgettext_lazy("tab", "Encoder"),
        "delete-project": pgettext_lazy("tab", "Delete the project"),
    },
}
INNER_PAGES = {
    **{"skipped": "imagery", "table": "tables", "report": "reports", "proposal": "proposals"},
    **{"change-map": "search", "item": "search", "import": "imports", "caption-summary": "captions"},
    **dict.fromkeys(("label", "label-classes", "overview", "meaning", "guideline", "query-controls"), "queries"),
    **dict.fromkeys(("history", "class-history"), "queries"),
    **{"labels": "review", "model-labels": "review", "caption": "captions", "member": "settings"},
}
# The imagery needs all the height there.
WITHOUT_TABS = {"label", "label-classes"}


@register.filter
def section(route: str) -> str:
    return INNER_PAGES.get(route, route)


@register.filter
def place(route: str) -> str:
    return next((place for place, tabs in SECTIONS.items() if section(route) in tabs), section(route))


@register.filter
def sections(route: str) -> Mapping[str, object]:
    return {} if route in WITHOUT_TABS else SECTIONS.get(place(route), {})


@register.simple_tag
def places(person: Person, project: Project | None) -> dict[str, object]:
    """The places that this person's role opens: each route's name, and its title."""
    role = role_of(person, project.id) if project else None
    return {route: title for route, title, needed in PLACES if role and role.covers(needed)}


@register.simple_tag
def translations_url() -> str:
    return script_catalogue_url(get_language())
