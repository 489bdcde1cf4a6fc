"""What a project's searches can be narrowed by."""

from collections import defaultdict
from dataclasses import dataclass

from workbench.projects.models import Project
from workbench.tables.lookup import vocabulary

ITEMS_SAMPLED = 1000
VALUES_OFFERED = 500


@dataclass(frozen=True)
class Choice:
    name: str
    kind: str  # date, text or number
    values: tuple[str, ...] = ()


def choices_of(project: Project) -> list[Choice]:
    known = vocabulary(project.id)
    texts = defaultdict(list, {column: list(values) for column, values in known.attributes.items()})
    numbers = list(known.measures)

    texts["sensor"] += project.sensors.values_list("name", flat=True)
    newest = project.items.order_by("-id").values_list("chip__scene__properties", flat=True)
    for properties in newest[:ITEMS_SAMPLED]:
        for name, value in properties.items():
            (texts[name].append(value) if isinstance(value, str) else numbers.append(name))

    offered = {"zone": [*known.zones, *texts.pop("zone", ())], **texts}
    return [
        Choice("date", "date"),
        *[Choice("words", "text")] * project.captions.exists(),
        *(
            Choice(name, "text", tuple(dict.fromkeys(values))[:VALUES_OFFERED])
            for name, values in offered.items()
            if values
        ),
        *(Choice(name, "number") for name in dict.fromkeys(numbers)),
    ]
