"""What a captioner is told and shown. Neither a name, a date, a label nor a score is part of it."""

from django.utils.translation import gettext_noop

from retrieval.captioning.asking import FOR_IMAGES, FOR_PAIRS, Brief, Pictures
from retrieval.imagery.pictures import as_jpeg
from workbench.captioning.models import Instructions
from workbench.catalog.images import picture_of
from workbench.catalog.models import Item
from workbench.projects.changes import log_change
from workbench.projects.models import Project

MOST_SIDE, ITEMS_MEASURED = 512, 200


def instructions_of(project: Project) -> str:
    own = Instructions.objects.filter(project=project).values_list("text", flat=True).first()
    return own or (FOR_PAIRS if project.of_pairs else FOR_IMAGES)


def set_instructions(project: Project, *, instructions: str) -> None:
    """With none, the usual ones hold again. A run keeps those that it began with."""
    Instructions.objects.update_or_create(project=project, defaults={"text": instructions.replace("\r\n", "\n")})
    log_change(project.id, gettext_noop("Changed the instructions for captioners."))


def brief_of(project: Project) -> Brief:
    sizes = project.items.filter(retired=False).order_by("id").values_list("chip__width", "chip__height")
    side = max(map(max, [*sizes[:ITEMS_MEASURED], *sizes.reverse()[:ITEMS_MEASURED]]), default=MOST_SIDE)
    return Brief(instructions_of(project), project.of_pairs, min(side, MOST_SIDE))


def pictures_of(item: Item, brief: Brief) -> Pictures:
    return [as_jpeg(picture_of(one, side=brief.side), side=brief.side) for one in item.sides]
