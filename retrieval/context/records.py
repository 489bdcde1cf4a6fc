"""What tables and reports contribute, once they have been read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from shapely.geometry.base import BaseGeometry

from retrieval.context.conditions import Conditions


@dataclass(frozen=True)
class Record:
    """One row of a table: about a file, a zone, or a place on a day."""

    name: str = ""  # of the file or the zone. An observation names its zone or station, if it has one
    day: date | None = None
    geometry: BaseGeometry | None = None  # in longitude and latitude
    values: Mapping[str, str | float] = field(default_factory=dict)  # by column, less the empty cells


@dataclass(frozen=True)
class Vocabulary:
    """The words that a project's tables give meaning to."""

    zones: tuple[str, ...] = ()
    attributes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # each text column's usual values
    measures: tuple[str, ...] = ()  # the columns of numbers


@dataclass(frozen=True)
class Sighting:
    """A report's word that something was seen."""

    report: str
    sentence: str
    conditions: Conditions
