"""Gives each file its item. An item follows its image, so that votes never pass to another picture."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import count

from django.db.models import F

from workbench.catalog.models import Archive, Chip, File, Item, VectorSet


def place_items(archive: Archive, chips: Mapping[File, Chip]) -> None:
    """`chips` says what each file now holds."""
    unplaced = dict(chips)
    for item in Item.objects.filter(file__in=chips).select_related("file"):
        if item.chip_id != chips[item.file].id:
            _make_way(archive, item)
        elif not item.retired:
            del unplaced[item.file]

    # An image that was moved, renamed or put back takes up its old item, with its labels.
    retired = defaultdict(list)
    for item in Item.objects.filter(chip__in=unplaced.values(), retired=True):
        retired[item.chip_id].append(item)

    items = []
    for file, chip in unplaced.items():
        earlier = sorted(retired[chip.id], key=lambda item: item.file_id == file.id)
        item = earlier.pop() if earlier else Item(project_id=archive.project_id, chip=chip)
        retired[chip.id] = earlier

        item.file, item.name, item.retired = file, f"{archive.prefix}{file.path}", False
        items.append(item)
    _save(archive, items)


def retire_items(archive: Archive, files: Collection[int]) -> None:
    """Takes the items of these files out of search and the queues. Their votes and labels stay."""
    if Item.objects.filter(file_id__in=files, retired=False).update(retired=True):
        VectorSet.objects.filter(project_id=archive.project_id).update(revision=F("revision") + 1)


def _make_way(archive: Archive, item: Item) -> None:
    if item.name.endswith(item.file.path):
        item.name = _free_name(archive, f"{item.name} (replaced)")
    item.retired = True
    item.save(update_fields=["name", "retired"])


def _save(archive: Archive, items: list[Item]) -> None:
    clashing = Item.objects.filter(project_id=archive.project_id, name__in=[item.name for item in items])
    holders = dict(clashing.values_list("name", "id"))
    one_by_one = [item for item in items if item.pk or item.name in holders]

    Item.objects.bulk_create(item for item in items if not item.pk and item.name not in holders)
    for item in one_by_one:
        if holders.get(item.name, item.pk) != item.pk:
            # A file that was added after its archive's prefix was settled.
            item.name = _free_name(archive, f"{archive.location.name}/{item.file.path}")
        item.save()


def _free_name(archive: Archive, wish: str) -> str:
    names = (wish if number == 1 else f"{wish} ({number})" for number in count(1))
    return next(name for name in names if not Item.objects.filter(project_id=archive.project_id, name=name).exists())
