"""A span of days in words."""

from django.utils.translation import gettext


def span_in_words(start: str | None, end: str | None) -> str:
    if start and end:
        return start if start == end else gettext("%(start)s to %(end)s") % {"start": start, "end": end}
    if start:
        return gettext("from %(start)s") % {"start": start}
    return gettext("until %(end)s") % {"end": end} if end else ""
