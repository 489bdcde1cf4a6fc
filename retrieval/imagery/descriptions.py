"""What a STAC item says of a scene, in the form that is stored with its file."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any, Self

from retrieval.imagery.clouds import CloudMask

TRUE_COLOUR = ("RED", "GREEN", "BLUE")


@dataclass(frozen=True)
class Layer:
    """One band. What is None is left to the file."""

    path: str
    name: str = ""
    scale: float | None = None
    offset: float | None = None
    nodata: str | None = None  # as text, since JSON has no NaN


@dataclass(frozen=True)
class Description:
    layers: tuple[Layer, ...]  # each band of one asset in order, or one asset for each band
    sensor: str
    time: str
    properties: Mapping[str, str | float]
    footprint: Mapping[str, Any] | None
    mask: CloudMask | None

    @property
    def has_band_files(self) -> bool:
        return self.layers[0].path != self.layers[-1].path

    @property
    def defining_files(self) -> list[str]:
        if not self.has_band_files:
            return [self.layers[0].path]
        return [layer.path for colour in TRUE_COLOUR for layer in self.layers if layer.name == colour]

    @property
    def taken(self) -> datetime:
        return datetime.fromisoformat(self.time)

    def as_json(self) -> dict[str, Any]:
        return json.loads(json.dumps(asdict(self)))

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self | None:
        if not fields:
            return None
        layers = tuple(Layer(**layer) for layer in fields["layers"])
        return cls(**{**fields, "layers": layers, "mask": fields["mask"] and CloudMask(**fields["mask"])})
