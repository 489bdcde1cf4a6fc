"""Finds a model by hub name or folder, and identifies it by its content."""

import hashlib
import json
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from retrieval.errors import InputError
from retrieval.wording import _

DEFAULT_MODEL = "google/siglip2-base-patch16-256"
FAMILIES = ("clip", "siglip", "siglip2")
EXPERTS, STUDENT = TRAINED_HERE = "terrasift-experts", "terrasift-student"
WANTED_FILES = ["model*.safetensors", "*.json", "*.jinja", "*.model", "merges.txt", "vocab.txt"]
LONGEST_WAIT_SECONDS = 24 * 3600

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


@dataclass(frozen=True)
class Checkpoint:
    name: str
    folder: Path
    version: str  # a hash of the weights and the config, alike for a download and a copy of it
    dimensions: int
    family: str
    sees: bool
    reads: bool

    def goes_by(self, name: str) -> bool:
        """Whether `name` is this model's. A folder answers to the last part of a hub name."""
        ours, theirs = (text.partition("@")[0].rstrip("/").lower() for text in (self.name, name))
        either_is_a_folder = Path(ours).is_absolute() or Path(theirs).is_absolute()
        return ours == theirs or (either_is_a_folder and Path(ours).name == Path(theirs).name)


def find_checkpoint(name: str) -> Checkpoint:
    """A model that puts images and texts into one space."""
    return _find(name, (*FAMILIES, STUDENT))


def find_backbone(name: str) -> Checkpoint:
    """Such a model, or one for images or texts alone, as DINOv2 and the sentence encoders are."""
    return _find(name, None)


def base_of(checkpoint: Checkpoint) -> Checkpoint:
    """The model that it was trained from, or else itself."""
    if checkpoint.family not in TRAINED_HERE:
        return checkpoint

    config = config_in(checkpoint.folder)
    base = _find(config["base"], FAMILIES)
    if base.version != config["base_version"]:
        raise InputError(_("The model %(model)s has changed since it was used in training.", model=base.name))
    return base


def config_in(folder: Path) -> dict[str, Any]:
    return json.loads((folder / "config.json").read_bytes())


@cache
def _find(name: str, families: tuple[str, ...] | None) -> Checkpoint:
    """`name` is a folder, a hub name, or `NAME@REVISION`. The hub is asked only for what is not on disk."""
    is_folder = Path(name).is_dir() or Path(name).is_absolute()
    folder = Path(name) if is_folder else _download(name)
    try:
        config = config_in(folder)
    except (OSError, ValueError) as error:
        raise InputError(_("%(name)s is not a model: it has no readable config.json.", name=name)) from error

    family = config.get("model_type", "")
    if families and family not in families:
        raise InputError(
            _(
                "%(name)s is a %(family)s model. The encoder must be a CLIP or SigLIP checkpoint.",
                name=name,
                family=family,
            )
        )
    if not _has_weights(folder):
        raise InputError(
            _(
                "%(name)s has no safetensors weights, and pickled ones can run code. Name a revision that has "
                "them, as NAME@REVISION, or a converted folder.",
                name=name,
            )
        )

    width = config.get("vision_config", config).get("hidden_size", 768)
    dimensions = config.get("projection_dim", 512) if family == "clip" else width
    return Checkpoint(name, folder, _version(folder), dimensions, family, *_senses(config))


def cache_folder(purpose: str) -> Path:
    """Beside the hub's downloads, so that every home on a machine shares one copy."""
    from huggingface_hub import cached_assets_path

    return cached_assets_path("terrasift", subfolder=purpose)


def _download(name: str) -> Path:
    from huggingface_hub import constants, snapshot_download, try_to_load_from_cache

    # People set this very high to mean "no limit", and the hub's HTTP library overflows beyond 24 days.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_WAIT_SECONDS)

    repository, _at, revision = name.partition("@")
    try:
        config = try_to_load_from_cache(repository, "config.json", revision=revision or None)
        if isinstance(config, str) and _is_whole(Path(config).parent):
            return Path(config).parent
        return Path(snapshot_download(repository, revision=revision or None, allow_patterns=WANTED_FILES))
    except Exception as error:  # The hub client passes on its HTTP library's errors as well as its own.
        raise InputError(
            _(
                "Cannot fetch the model %(name)s (%(cause)s). Check the name and the connection, set HF_ENDPOINT "
                "to a mirror, or set TERRASIFT_ENCODER to a folder that holds the model.",
                name=name,
                cause=type(error).__name__,
            )
        ) from error


def _is_whole(folder: Path) -> bool:
    """A download that was interrupted leaves some of the files."""
    has_vocabulary = any((folder / name).exists() for name in ("tokenizer.json", "spiece.model", "merges.txt"))
    sees, reads = _senses(config_in(folder))
    can_read = has_vocabulary and (folder / "tokenizer_config.json").exists()
    return (
        ((folder / "preprocessor_config.json").exists() or not sees)
        and (can_read or not reads)
        and _has_weights(folder)
    )


def _senses(config: dict[str, object]) -> tuple[bool, bool]:
    """Whether the model takes images, and whether it takes texts."""
    takes_both = config.get("model_type") in (*FAMILIES, *TRAINED_HERE)
    return takes_both or "patch_size" in config, takes_both or "vocab_size" in config


def _has_weights(folder: Path) -> bool:
    shards = folder / "model.safetensors.index.json"
    names = json.loads(shards.read_bytes())["weight_map"].values() if shards.exists() else ["model.safetensors"]
    return all((folder / name).exists() for name in set(names))


def _version(folder: Path) -> str:
    files = [folder / "config.json", *sorted(folder.glob("model*.safetensors"))]
    stamps = [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    memo = cache_folder("versions") / hashlib.sha256(repr(stamps).encode()).hexdigest()
    if memo.exists() and (version := memo.read_text()):
        return version

    whole = hashlib.sha256()
    for file in files:
        with file.open("rb") as stream:
            whole.update(hashlib.file_digest(stream, "sha256").digest())

    version = whole.hexdigest()[:24]
    memo.write_text(version)
    return version
