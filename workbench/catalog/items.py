"""Gives each window of a file its item. An item follows its ground, so votes never pass to another picture."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import count

from django.db.models import CharField, F, QuerySet, Value
from django.db.models.functions import Cast, Concat

from retrieval.imagery.tiling import Window
from workbench.catalog.models import Archive, Chip, File, Item, VectorSet
from workbench.catalog.reading import Read

REPLACED = " (replaced "
IDS_IN_A_QUERY = 5000


def make_way(archive: Archive, firsts: Sequence[Read]) -> None:
    """Retires, and renames, what these files had of another image or another cut."""
    plans = {
        read.file.id: (read.chip.scene.sha256, {(*cut.window, cut.outline, read.chip.lattice) for cut in read.cut})
        for read in firsts
    }
    cut_by = (*Window._fields, "outline", "lattice")
    columns = ("id", "file_id", "chip__scene__sha256", *(f"chip__{name}" for name in cut_by))
    rows = Item.windows.filter(file_id__in=plans).exclude(retired=True, name__contains=REPLACED).values_list(*columns)
    stale = [item for item, file, sha, *cut in rows if sha != plans[file][0] or tuple(cut) not in plans[file][1]]

    for start in range(0, len(stale), IDS_IN_A_QUERY):
        items = Item.windows.filter(id__in=stale[start : start + IDS_IN_A_QUERY])
        free_names(items)
        _retire(archive, items)


def free_names(items: QuerySet[Item]) -> None:
    items.update(name=Concat("name", Value(REPLACED), Cast("id", CharField()), Value(")"), output_field=CharField()))


def place_items(archive: Archive, reads: Sequence[Read], chips: Mapping[str, Chip]) -> None:
    """A window that was moved, renamed, put back or rendered anew takes up its old item, with its labels."""
    earlier = defaultdict(list)
    for item in _on_the_same_ground(list(chips.values())):
        earlier[_ground(item.chip)].append(item)

    # Files that have an item here choose first, so that a new copy does not take it from them.
    owners = {item.file_id for items in earlier.values() for item in items}
    items, kind = [], Item.Kind.SIDE if archive.project.of_pairs else Item.Kind.CHIP
    for read in sorted(reads, key=lambda read: read.file.id not in owners):
        chip = chips[read.chip.key]
        item = _take(earlier[_ground(chip)], read) or Item(project_id=archive.project_id, kind=kind, retired=True)
        is_new_here = item.retired or item.file_id != read.file.id
        if is_new_here or item.chip_id != chip.id:
            name = f"{archive.prefix}{read.file.path}{read.suffix}" if is_new_here else item.name
            item.file, item.chip, item.name, item.retired = read.file, chip, name, False
            items.append(item)

    # An old item has come back, or has left its chip for another rendering.
    if any(item.pk for item in items):
        note_changes(archive.project_id)
    _save(archive, items)


def retire_items(archive: Archive, files: Collection[int]) -> None:
    """Takes the items of these files out of search and the queues. Their votes and labels stay."""
    _retire(archive, Item.windows.filter(file_id__in=files))


def retire_left_out(archive: Archive, reads: Sequence[Read]) -> None:
    """For windows that had an item until now, as when less cloud is allowed."""
    windows = {(read.file.id, read.chip.x, read.chip.y, read.chip.outline) for read in reads}
    if not windows:
        return

    columns = ("file_id", "chip__x", "chip__y", "chip__outline")
    near = {f"{column}__in": set(values) for column, values in zip(columns, zip(*windows, strict=True), strict=True)}
    rows = Item.windows.filter(retired=False, **near).values_list("id", *columns)
    _retire(archive, Item.windows.filter(id__in=[item for item, *window in rows if tuple(window) in windows]))


def _retire(archive: Archive, items: QuerySet[Item]) -> None:
    if items.filter(retired=False).update(retired=True):
        note_changes(archive.project_id)


def note_changes(project_id: int) -> None:
    """Tells each process that what it has cached of the stored items is out of date."""
    counters = {name: F(name) + 1 for name in ("revision", "vacancy_revision")}
    VectorSet.objects.filter(project_id=project_id).update(**counters)


def _ground(chip: Chip) -> tuple[int, Window, str, str]:
    return chip.scene_id, chip.window, chip.outline, chip.lattice


def _on_the_same_ground(chips: list[Chip]) -> QuerySet[Item]:
    near = {f"chip__{name}__in": {getattr(chip, name) for chip in chips} for name in ("scene_id", "x", "y")}
    return Item.windows.filter(**near).select_related("chip", "file")


def _take(items: list[Item], read: Read) -> Item | None:
    """The file's own item, or else one whose file is gone or has changed. An identical file keeps its item."""
    own = [item for item in items if item.file_id == read.file.id]
    free = [item for item in items if item.retired or _has_changed(item)]
    taken = next(iter(own + free), None)
    if taken:
        items.remove(taken)
    return taken


def _has_changed(item: Item) -> bool:
    """Its file waits to be read again, as when files are renamed onto each other's names."""
    return item.file.state == File.State.PENDING and not item.file.windows_done


def _save(archive: Archive, items: list[Item]) -> None:
    clashing = Item.windows.filter(project_id=archive.project_id, name__in=[item.name for item in items])
    holders = dict(clashing.values_list("name", "id"))
    one_by_one = [item for item in items if item.pk or item.name in holders]

    Item.windows.bulk_create(item for item in items if not item.pk and item.name not in holders)
    for item in one_by_one:
        if holders.get(item.name, item.pk) != item.pk:
            # A file that was added after its archive's prefix was settled.
            item.name = _free_name(archive, f"{archive.location.name}/{item.name.removeprefix(archive.prefix or '')}")
        item.save()


def _free_name(archive: Archive, wish: str) -> str:
    names = (wish if number == 1 else f"{wish} ({number})" for number in count(1))
    return next(name for name in names if not Item.windows.filter(project_id=archive.project_id, name=name).exists())
