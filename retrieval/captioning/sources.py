"""Finds a local captioner's files: a model's, or an adapter's with its base's."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from retrieval.encoders import find_backbone
from retrieval.encoders.checkpoints import FAMILIES, config_in
from retrieval.errors import InputError
from retrieval.wording import _

DEFAULT_CAPTIONER = "HuggingFaceTB/SmolVLM-256M-Instruct"
ADAPTER_CONFIG, ADAPTER_WEIGHTS, BRIEF = "adapter_config.json", "adapter_model.safetensors", "terrasift.json"


@dataclass(frozen=True)
class Source:
    base: str  # a folder
    adapter: str = ""  # likewise


def find_source(name: str) -> Source:
    """`name` is a hub name, a model's folder or a peft adapter's."""
    if not (config := Path(name, ADAPTER_CONFIG)).is_file():
        return Source(_base_named(name))

    try:
        base, notes = json.loads(config.read_bytes())["base_model_name_or_path"], notes_of(name)
    except (ValueError, LookupError, TypeError):
        base = None
    if not isinstance(base, str) or not Path(name, ADAPTER_WEIGHTS).exists():
        raise InputError(_("%(name)s is not an adapter with a base model and safetensors weights.", name=name))
    if notes and find_backbone(base).version != notes["base_version"]:
        raise InputError(_("The model %(model)s has changed since it was used in training.", model=base))
    return Source(_base_named(base), name)


def notes_of(adapter: str) -> dict[str, Any]:
    """One that was tuned here keeps its brief, and its base's version."""
    return json.loads(path.read_bytes()) if adapter and (path := Path(adapter, BRIEF)).is_file() else {}


def _base_named(name: str) -> str:
    found = find_backbone(name)
    if "vision_config" not in config_in(found.folder) or found.family in FAMILIES:
        raise InputError(_("%(name)s is not a model that writes about images.", name=name))
    return str(found.folder)
