"""When and where an item was taken, and what the tables say of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import islice

import numpy as np

from retrieval.context.facts import Facts
from retrieval.context.ground import Ground
from retrieval.tables.cells import as_text
from workbench.catalog.vector_sets import vector_set_of
from workbench.projects.models import Project
from workbench.search.facts import known_about, known_of
from workbench.tables import lookup as tables

MOST_COLUMNS, MOST_FACTS = 40, 16


@dataclass(frozen=True)
class Context:
    day: date | None = None
    place: tuple[float, float] | None = None  # longitude and latitude
    zones: list[str] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)

    @property
    def fact_rows(self) -> list[tuple[str, str]]:
        """In a template, `facts.items` would be the cell of a column of that name."""
        return list(self.facts.items())


def context_of(project: Project, items: Sequence[int]) -> dict[int, Context]:
    """By item id."""
    if not items:
        return {}

    vector_set, vocabulary = vector_set_of(project), tables.vocabulary(project.id)
    # Zones and observations are joined to the whole project at once, and search keeps the result.
    known = known_of(vector_set) if tables.revision(project.id) else known_about(vector_set, items)
    columns = [*vocabulary.attributes, *vocabulary.measures][:MOST_COLUMNS]

    positions = zip(items, known.positions(items).tolist(), strict=True)
    return {item: _context(known.facts, at, columns) if at >= 0 else Context() for item, at in positions}


def _context(facts: Facts, at: int, columns: Sequence[str]) -> Context:
    (own,) = facts.places_of(np.array([at]))
    cells = {name: facts.column(name).cell(at) for name in columns if facts.column(name).codes[at] >= 0}
    told = {name: as_text(round(cell, 3) if isinstance(cell, float) else cell) for name, cell in cells.items()}

    ground = Ground(facts.ground.shapes[[at]])
    zones = ground.overlaps(np.array([zone.geometry for zone in facts.zones], dtype=object)).areas
    return Context(
        day=None if np.isnan(facts.days[at]) else date.fromordinal(int(facts.days[at])),
        place=tuple(ground.centres[0].round(5).tolist()) if ground.is_placed[0] else None,
        zones=list(dict.fromkeys(facts.zones[zone].name for zone in zones)),
        facts=dict(islice({**told, **{name: as_text(cell) for name, cell in own.values.items()}}.items(), MOST_FACTS)),
    )
