"""The words for codes that the database, forms and the API keep in English."""

from django import template
from django.utils.translation import pgettext_lazy

register = template.Library()

# What a search is narrowed by, beside the columns of the project's own tables.
CONDITIONS = {
    "date": pgettext_lazy("code", "date"),
    "zone": pgettext_lazy("code", "zone"),
    "words": pgettext_lazy("code", "words in a caption"),
    "sensor": pgettext_lazy("code", "sensor"),
}
WORDS = {
    **CONDITIONS,
    # Units
    "pixels": pgettext_lazy("code", "pixels"),
    "metres": pgettext_lazy("code", "metres"),
    # The roles and types of a table's columns
    "file": pgettext_lazy("code", "file"),
    "name": pgettext_lazy("code", "name"),
    "longitude": pgettext_lazy("code", "longitude"),
    "latitude": pgettext_lazy("code", "latitude"),
    "geometry": pgettext_lazy("code", "geometry"),
    "value": pgettext_lazy("code", "value"),
    "ignored": pgettext_lazy("code", "ignored"),
    "text": pgettext_lazy("code", "text"),
    "number": pgettext_lazy("code", "number"),
    # The parts of a score
    "example": pgettext_lazy("code", "example"),
    "unlike": pgettext_lazy("code", "unlike"),
    "labels": pgettext_lazy("code", "labels"),
    "place": pgettext_lazy("code", "place"),
    "attributes": pgettext_lazy("code", "attributes"),
    "weather": pgettext_lazy("code", "weather"),
    "reports": pgettext_lazy("code", "reports"),
    # What lists are filtered by
    "waiting": pgettext_lazy("code", "waiting"),
    "accepted": pgettext_lazy("code", "accepted"),
    "dismissed": pgettext_lazy("code", "dismissed"),
    "matches": pgettext_lazy("code", "matches"),
    "rejected": pgettext_lazy("code", "rejected"),
    "disputed": pgettext_lazy("code", "disputed"),
    "ruled": pgettext_lazy("code", "ruled"),
}


@register.filter
def word(code: str) -> object:
    """A member of a model's choices brings its own."""
    return getattr(code, "label", None) or WORDS.get(code, code)


@register.filter
def condition(name: str) -> object:
    return CONDITIONS.get(name, name)
