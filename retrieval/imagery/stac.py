"""Lists the scenes of an archive: those that its STAC files describe, and then the images that they do not.

pystac only parses here. Every link and asset is found by `Walk.resolve`, which decides what may be opened.
"""

import contextlib
import json
import posixpath
from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin

from retrieval.errors import InputError
from retrieval.imagery.addresses import allowed_address, is_address, shown
from retrieval.imagery.archives import Contents
from retrieval.imagery.descriptions import Description
from retrieval.imagery.entries import Entry, storable
from retrieval.imagery.files import stamp_of
from retrieval.imagery.remote import LocalOrRemote, Remote
from retrieval.wording import _, cleaned

MAX_DOCUMENT_BYTES = 64 * 2**20
MAX_DOCUMENTS = 200_000
SNIFFED_BYTES = 2**20


def is_stac(stream: Any) -> bool:
    """Most JSON beside imagery is something else, and is not worth parsing. UTF-16 has a zero beside each letter."""
    return b'"stac_version"' in stream.read(SNIFFED_BYTES).replace(b"\0", b"")


def stac_files(contents: Contents) -> Iterator[str]:
    for path in contents.json_files():
        with contextlib.suppress(InputError), contents.stream(path) as stream:
            if is_stac(stream):
                yield path


def scenes_in(contents: Contents, remote: Remote, uploads: Path) -> Iterator[Entry]:
    """`uploads` is the folder whose STAC files came from strangers to this machine."""
    walk = Walk(contents, remote, uploads)
    yield from walk.entries()
    yield from (entry for entry in contents.entries() if walk.claimed.isdisjoint([entry.path, *entry.parts]))


class Walk:
    """Reads each document once, however many links lead to it."""

    def __init__(self, contents: Contents, remote: Remote, uploads: Path) -> None:
        self._contents, self._remote, self._uploads = contents, remote, uploads.resolve()
        self._files = LocalOrRemote(contents, remote)
        self._waiting = deque(stac_files(contents))
        self._seen = set(self._waiting)
        self._items: dict[tuple[str, ...], str] = {}  # the id of the item that has these files
        self._names: set[str] = set()
        self.claimed: set[str] = set()  # the files of the items found so far, with their previews

    def entries(self) -> Iterator[Entry]:
        while self._waiting:
            path = self._waiting.popleft()
            try:
                with _blaming_the_file():
                    document = self._load(path)
                    features = _features(document)
                    yield from self._follow(document, path) if features is None else ()
            except InputError as error:
                yield self._refused(path, error)
                continue

            for feature in features or ():
                yield from self._scene(feature, path)

    def resolve(self, href: str, *, base: str) -> str:
        """The path or address that `href` means in the document at `base`, if that may be read."""
        if is_address(base):
            return allowed_address(urljoin(base, href), self._remote.prefixes)
        if is_address(href) and not href.startswith("file://"):
            return allowed_address(href, self._remote.prefixes)

        local, folder = href.removeprefix("file://").replace("\\", "/"), posixpath.dirname(base)
        is_uploaded = self._contents.is_under(base, self._uploads)
        for spelling in (local, unquote(local)):
            # Uploads lose their folders, and must reach nothing but each other.
            name = posixpath.basename(spelling).replace(":", "").replace("\\", "") if is_uploaded else spelling
            path = self._contents.shortest(posixpath.join(folder, name))
            if path == storable(path) and self._contents.stamp(path):
                return path
        if is_uploaded:
            raise InputError(_("%(name)s was not uploaded with it.", name=href))
        raise InputError(_("There is no file %(name)s.", name=href))

    def _load(self, path: str) -> Any:
        if not is_address(path) and self._files.size(path) > MAX_DOCUMENT_BYTES:
            raise InputError(_("A STAC file has at most %(most)s MB. Split it.", most=MAX_DOCUMENT_BYTES // 2**20))
        return json.loads(self._remote.read(path, MAX_DOCUMENT_BYTES) if is_address(path) else self._files.read(path))

    def _follow(self, document: dict[str, Any], base: str) -> Iterator[Entry]:
        import pystac

        catalog = pystac.Catalog.from_dict({**document, "type": "Catalog", "stac_version": "1.0.0"}, migrate=False)
        for link in [*catalog.get_child_links(), *catalog.get_item_links()]:
            href = link.get_target_str() or ""
            try:
                path = self.resolve(href, base=base)
            except InputError as error:
                yield self._refused(href, error)
                continue

            if len(self._seen) >= MAX_DOCUMENTS:
                raise InputError(
                    _("The catalog has more than %(most)s files. Add a part of it.", most=f"{MAX_DOCUMENTS:,}")
                )
            if path not in self._seen:
                self._seen.add(path)
                self._waiting.append(path)

    def _scene(self, feature: Any, base: str) -> Iterator[Entry]:
        import pystac

        from retrieval.imagery.stac_items import describe_item

        name, resolve = base, partial(self.resolve, base=base)
        try:
            with _blaming_the_file():
                name = str(feature["id"])
                item = pystac.Item.from_dict(feature, migrate=False, preserve_dict=False)
                description, refusals = describe_item(item, resolve)
                if not self._is_first(name, description):
                    return
        except InputError as error:
            yield self._refused(name, error)
            return

        for asset in item.assets.values():
            with contextlib.suppress(InputError, TypeError, ValueError):
                self.claimed.add(resolve(asset.href))
        yield self._entry(name, description)
        yield from (self._refused(f"{name} (cloud mask)", cause) for cause in refusals)

    def _is_first(self, name: str, description: Description) -> bool:
        """An item may well be both in a catalog and in an item collection."""
        files = tuple(description.defining_files)
        if self._items.get(files, name) != name:
            raise InputError(
                _("The item %(name)s has the same files. To upload both, put them in a zip.", name=self._items[files])
            )

        is_first = files not in self._items
        self._items[files] = name
        return is_first

    def _entry(self, name: str, description: Description) -> Entry:
        """An image of the archive's keeps the name that it would have without its item."""
        first, *others = defining = description.defining_files
        is_own = not (others or is_address(first) or first.startswith(("/", "../")))

        files = [layer.path for layer in description.layers] + ([description.mask.path] if description.mask else [])
        parts = tuple(dict.fromkeys(defining + [path for path in files if not is_address(path)]))
        path = self._unused(first if is_own else name)
        return Entry(path, stamp_of(self._files, parts), parts=parts, stac=description.as_json())

    def _refused(self, name: str, cause: Exception | str) -> Entry:
        return Entry(self._unused(shown(name)), problem=cleaned(str(cause), storable))

    def _unused(self, wish: str) -> str:
        """Ids need only differ within a collection."""
        name = storable(wish)
        if name in self._names:
            name = f"{name} ({len(self._names)})"
        self._names.add(name)
        return name


def _features(document: dict[str, Any]) -> list[Any] | None:
    """The items in a document. None for a catalog or collection, which only links to them."""
    if document.get("type") == "FeatureCollection":
        return list(document["features"])
    is_catalog = document.get("type") in ("Catalog", "Collection") or "description" in document
    return None if is_catalog and document.get("type") != "Feature" else [document]


@contextlib.contextmanager
def _blaming_the_file() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except KeyError as error:
        raise InputError(_("Not valid STAC: %(cause)s is missing.", cause=error)) from error
    except Exception as error:  # json, pystac and shapely raise many types on a field of the wrong shape.
        raise InputError(
            _("Not valid STAC: %(cause)s.", cause=cleaned(str(error), lambda text: text.rstrip(".")))
        ) from error
