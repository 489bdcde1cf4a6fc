import uuid
from typing import Any

from django.db import models
from django.utils.translation import gettext

from retrieval.wording import unpacked
from workbench.catalog.models import Archive
from workbench.projects.models import Project


class Table(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="tables")
    name = models.TextField()
    sha256 = models.CharField(max_length=64)
    choices = models.JSONField(default=dict)  # only what the user has said
    preview = models.JSONField()  # its messages are packed
    version = models.UUIDField(default=uuid.uuid4)  # new whenever it is read again
    # Its place among the tables in use, of which a later one wins a column. None while it is a draft.
    turn = models.IntegerField(null=True)
    # It came with this folder, and names no other's files.
    archive = models.ForeignKey(Archive, models.CASCADE, null=True, related_name="+")
    replaces = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    cuts_chips = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    @property
    def in_use(self) -> bool:
        return self.turn is not None

    @property
    def kind(self) -> str:
        return str(self.preview["kind"])

    @property
    def shown_preview(self) -> dict[str, Any]:
        """In the reader's language."""
        return unpacked(self.preview, gettext)


class Original(models.Model):
    """An uploaded file, kept so that it can be read another way."""

    table = models.ForeignKey(Table, models.CASCADE, related_name="originals")
    name = models.TextField()
    data = models.BinaryField()


class Content(models.Model):
    """A table's `Rows`, packed. Apart from the table, whose row is read at every search."""

    table = models.OneToOneField(Table, models.CASCADE, related_name="+")
    data = models.BinaryField()
