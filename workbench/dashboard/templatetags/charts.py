"""Small charts, as SVG. Each stretches to its box, and the page gives its figures in words beside it."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from itertools import accumulate

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

register = template.Library()

GAP = 0.2  # between columns, as a share of their pitch


@register.filter
def percent(share: float) -> str:
    return f"{share:.0%}"


@register.simple_tag
def bar(name: str, whole: int, *parts: int) -> SafeString:
    """Parts in a row: the first is solid, the second pale, and the third an outline."""
    spans = zip(accumulate(parts, initial=0), parts, strict=False)
    shapes = [(number, _share(start, whole), _share(size, whole)) for number, (start, size) in enumerate(spans) if size]
    return _svg("strip", name, format_html_join("", '<rect class="part-{}" x="{}" width="{}" height="100"/>', shapes))


@register.simple_tag
def gauge(name: str, value: float, low: float | None = None, high: float | None = None, start: float = 0) -> SafeString:
    """A mark on a scale from `start` to 1, inside its interval if it has one."""
    ends = (value, value) if low is None or high is None else (low, high)
    at, left, right = (_share(share - start, 1 - start) for share in (value, *ends))
    shapes = format_html(
        '<path class="axis" d="M0 50H100M0 25V75M100 25V75"/><path class="span" d="M{} 50H{}"/>'
        '<path class="mark" d="M{} 0V100"/>',
        *(left, right, at),
    )
    return _svg("strip", name, shapes)


@register.simple_tag
def curve(name: str, points: Sequence[Sequence[float]], width: float = 0) -> SafeString:
    """A line that fills its box, or as much of it as it has of `width`."""
    width, height = width or points[-1][0], max(y for _, y in points)
    line = " ".join(f"{_share(x, width)},{_share(height - y, height) if height else 100}" for x, y in points)
    return _svg("plot", name, format_html('<path class="axis" d="M0 0V100H100"/><polyline points="{}"/>', line))


@register.simple_tag
def columns(name: str, counts: Counter[date], days: Sequence[date], most: int) -> SafeString:
    pitch = 100 / len(days)
    shapes = format_html_join(
        "",
        '<rect class="part-0" x="{}" y="{}" width="{}" height="{}"><title>{}: {}</title></rect>',
        (
            (
                f"{place * pitch:.1f}",
                _share(most - count, most),
                f"{pitch * (1 - GAP):.1f}",
                _share(count, most),
                day,
                count,
            )
            for place, day in enumerate(days)
            if (count := counts[day])
        ),
    )
    return _svg("plot", name, format_html('{}<path class="axis" d="M0 100H100"/>', shapes))


def _share(part: float, whole: float) -> str:
    return f"{min(max(100 * part / (whole or 1), 0), 100):.1f}"


def _svg(kind: str, name: str, shapes: SafeString) -> SafeString:
    frame = '<svg class="chart {}" viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="{}">{}</svg>'
    return format_html(frame, kind, name, shapes)
