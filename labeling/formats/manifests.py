"""An export's counts, and the manifest that holds them with its files' checksums."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import orjson

from labeling.formats.folders import Folder
from labeling.formats.samples import Sample
from labeling.formats.splitting import SPLITS

MANIFEST = "manifest.json"
VERSION = {"terrasift_export": 1}
INDENTED = orjson.OPT_INDENT_2


class Counts:
    def __init__(self) -> None:
        self.items: Counter[str | None] = Counter()  # by split
        self.labels: Counter[tuple[int, bool, str, bool]] = Counter()  # by query id, match, source and import
        self.captions = self.unplaced = 0

    def of(self, samples: Iterable[Sample]) -> Iterator[Sample]:
        """Counts them as they pass."""
        for sample in samples:
            self.items[sample.split] += 1
            self.captions += len(sample.captions)
            self.unplaced += not sample.footprint
            for label in sample.labels:
                self.labels[label.query.id, label.match, label.source, label.is_imported] += 1
            yield sample

    def in_all(self) -> dict[str, Any]:
        splits = {split: self.items[split] for split in SPLITS if self.items[split]}
        items = {"items": self.items.total(), "unplaced": self.unplaced, "splits": splits}
        return {**items, "labels": self.labels.total(), "captions": self.captions}

    def in_query(self, query_id: int) -> dict[str, Any]:
        own = [(key, count) for key, count in sorted(self.labels.items()) if key[0] == query_id]
        sources: Counter[str] = Counter()
        for (_, _, source, _), count in own:
            sources[source] += count

        matches, imported = (sum(count for key, count in own if key[at]) for at in (1, 3))
        return {"matches": matches, "rejected": sources.total() - matches, "sources": sources, "imported": imported}


def write_manifest(about: Mapping[str, Any], folder: Folder) -> None:
    """The last file to be written. Its list of the others may be too long to hold."""
    with (folder.root / MANIFEST).open("xb") as out:
        out.write(orjson.dumps({**VERSION, **about}, option=INDENTED).removesuffix(b"\n}") + b',\n  "files": {')
        for number, (name, sha256) in enumerate(folder.checksums):
            out.write(b'%s\n    %s: "%s"' % (b"," * bool(number), orjson.dumps(name), sha256.encode()))
        out.write(b"\n  }\n}\n")


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """None unless it is one of ours."""
    try:
        manifest = orjson.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return None
    is_ours = isinstance(manifest, dict) and VERSION.items() <= manifest.items()
    return manifest if is_ours and isinstance(manifest.get("files"), dict) else None
