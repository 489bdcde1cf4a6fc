"""Finds the items that a file means by their hashes and names."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from retrieval.imagery.tiling import Window
from retrieval.tables.matching import IMAGE_NAME, KnownFile, match_files
from retrieval.wording import _
from workbench.imports.readers.readings import Subject
from workbench.projects.models import Project
from workbench.tables.lookup import known_files

NO_SUCH_NAME = _("No image of the project has this name.")
SEVERAL = _("It fits several images, or a scene that is cut into chips.")
OTHER_CONTENT = _("The project has no chip with this hash and window.")
CONTENT = (
    *("chip__scene__sha256", *(f"chip__{name}" for name in Window._fields)),
    *("chip__field", "pair__before__chip__scene__sha256"),
)
DROPPED_FROM_UPLOADS = re.compile(r"[^-\w./\\#]")

# The ids of a subject's items, or why it has none.
Found = Sequence[int] | str


def find_named(project: Project, subjects: Sequence[Subject]) -> list[Found]:
    by_content = _by_content(project, [subject for subject in subjects if subject.content])
    # Our own rows name a very image. Another of that name must not get their labels.
    open_to_names = [one for one in subjects if one not in by_content and len(one.content) <= 1]
    by_name = _by_name(project, list(dict.fromkeys(name for one in open_to_names for name in one.names)))

    def found(subject: Subject) -> Found:
        if subject in by_content or len(subject.content) > 1:
            return by_content.get(subject, OTHER_CONTENT)
        fits = [set(by_name[name]) for name in subject.names if name in by_name]
        return NO_SUCH_NAME if not fits else list(one) if len(one := set.intersection(*fits)) == 1 else SEVERAL

    return [found(subject) for subject in subjects]


def _by_content(project: Project, subjects: Sequence[Subject]) -> dict[Subject, Found]:
    """Copies of one image all get the label, unless the name tells which is meant."""
    holders: dict[tuple[object, ...], list[tuple[int, str, tuple[object, ...]]]] = {one.content: [] for one in subjects}
    rows = project.items.values_list("id", "name", "retired", *CONTENT).iterator() if subjects else ()
    for item, name, is_retired, *parts in rows:
        content = tuple(parts)
        for key in (content, *([] if is_retired else [content[:1]])):
            if key in holders:
                holders[key].append((item, name, content))

    found: dict[Subject, Found] = {}
    for subject in subjects:
        held = holders[subject.content]
        held = [one for one in held if one[1] == subject.names[0]] or held
        if len({content for *_ids, content in held}) == 1:
            found[subject] = [item for item, *_rest in held]
    return found


def _by_name(project: Project, names: Sequence[str]) -> dict[str, Sequence[int]]:
    """The items that each name fits: as an item's name, or else as that of a file, which may make several."""
    if not names:
        return {}

    live, folders = project.items.filter(retired=False), {one.id: one for one in project.archives.all()}
    places = {number: (one.location.as_posix(), one.prefix or "") for number, one in folders.items()}
    items = [
        KnownFile(item, name, places[archive][0], name.removeprefix(places[archive][1]))
        for item, name, archive in live.values_list("id", "name", "file__archive_id").iterator()
    ]
    found = _fitting(names, items)
    if len(found) == len(names):
        return found

    of_file = defaultdict(list)
    for item, *files in live.values_list("id", "file_id", "pair__before__file_id").iterator():
        for file in filter(None, files):
            of_file[file].append(item)

    by_file = _fitting(names, known_files(project.id, with_pairs=False))
    fits = {name: [item for file in files for item in of_file[file]] for name, files in by_file.items()}
    return {name: its_items for name, its_items in fits.items() if its_items} | found


def _fitting(names: Sequence[str], known: Sequence[KnownFile]) -> dict[str, Sequence[int]]:
    """Images may have been saved in another format since, and an upload to Label Studio loses spaces and brackets."""
    found: dict[str, Sequence[int]] = {}
    ways: list[tuple[Callable[[str], str], Callable[[str], str]]] = [(str, str), (_bare, str), (str, _as_uploaded)]
    for spell, spell_known in ways:
        if len(found) < len(names):
            spelt = [one._replace(name=spell_known(one.name), path=spell_known(one.path)) for one in known]
            taken = {ids[0] for ids in found.values() if len(ids) == 1}
            fits = _fits(list(map(spell, names)), spelt)
            found = {names[row]: ids for row, ids in fits.items() if len(ids) > 1 or ids[0] not in taken} | found
    return found


def _fits(names: Sequence[str], known: Sequence[KnownFile]) -> Mapping[int, Sequence[int]]:
    matches, id_of = match_files(names, known), {one.name: one.id for one in known}
    own = {row: [one] for one, row in matches.row_of.items()}
    # Of north/a.jpg and south/a.jpg, only one can be the project's a.jpg.
    again = {
        row: own[first] for row, first in matches.rivals.items() if first in own and _same(names[row], names[first])
    }
    return {row: [id_of[name] for name in some] for row, some in matches.several.items()} | own | again


def _same(*names: str) -> bool:
    return len({name.casefold().replace("\\", "/") for name in names}) == 1


def _bare(name: str) -> str:
    return IMAGE_NAME.sub("", name)


def _as_uploaded(name: str) -> str:
    return DROPPED_FROM_UPLOADS.sub("", name.replace(" ", "_"))
