import uuid
from pathlib import Path

import numpy as np
from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy
from shapely.geometry import shape

from retrieval.change.lattices import Lattice
from retrieval.imagery.descriptions import Description
from retrieval.imagery.products import defining_files
from retrieval.imagery.rasters import Raster
from retrieval.imagery.rendering import Rendering
from retrieval.imagery.tiling import USUAL_SIDE, Cut, Window, side_in_pixels
from retrieval.vectors import VectorFile
from workbench.catalog.vector_files import vector_file
from workbench.projects.models import Project
from workbench.wording import MessageField
lazy from retrieval.index import as_floats

PHOTO = "rgb"  # the rendering of an image that is shown as it is
OFFERED = {"retired": False, "unusable": False}  # the items that search and the queues may show


class Archive(models.Model):
    """A folder, zip or STAC file that a project reads in place."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="archives")
    path = models.TextField()  # relative to the home for uploads, so that a home can move
    # What its items' names start with. It is decided at the first listing.
    prefix = models.TextField(null=True)  # noqa: DJ001
    listed = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "path"], name="archive_once_in_a_project")]

    @property
    def location(self) -> Path:
        return settings.HOME / self.path


class File(models.Model):
    class State(models.TextChoices):
        PENDING = "pending"
        READY = "ready"
        SKIPPED = "skipped"

    archive = models.ForeignKey(Archive, models.CASCADE, related_name="files", db_index=False)
    path = models.TextField()
    parts = models.JSONField(default=list)  # all its files, if it has several; `path` may then be only its name
    stac = models.JSONField(default=dict)  # what a STAC item says of the scene
    stamp = models.TextField()
    # Files are read in this shuffled order, so that an early search sees a fair sample and not one subfolder.
    turn = models.BigIntegerField()
    state = models.CharField(max_length=8, choices=State, default=State.PENDING)
    problem = MessageField(default="")
    # A large scene takes many batches, and goes on from here after a kill.
    windows = models.IntegerField(default=1)
    windows_done = models.IntegerField(default=0)
    clouded = models.IntegerField(default=0)  # how many of its windows were left out for cloud
    # In a project of pairs, the `Lattice` that it is read on. With it, what that was chosen for.
    alignment = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["archive", "path"], name="file_once_in_an_archive")]
        indexes = [models.Index(fields=["archive", "state", "turn"], name="files_pending_or_skipped")]

    @property
    def description(self) -> Description | None:
        return Description.from_json(self.stac)

    @property
    def lattice(self) -> Lattice | None:
        return Lattice.from_json(self.alignment) if self.alignment else None

    @property
    def hashed_paths(self) -> list[str]:
        if description := self.description:
            return description.defining_files
        return defining_files(self.parts) or [self.path]


class Cutting(models.Model):
    """How a project's scenes are cut into chips."""

    class Unit(models.TextChoices):
        PIXELS = "pixels", gettext_lazy("Pixels")
        METRES = "metres", gettext_lazy("Metres")

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    size = models.IntegerField(default=USUAL_SIDE)
    unit = models.CharField(max_length=8, choices=Unit, default=Unit.PIXELS)
    most_cloud = models.IntegerField(default=50)  # in percent of a chip
    most_megapixels = models.IntegerField(default=70)  # of a photo that stays whole: above what usual cameras take

    @classmethod
    def of(cls, project: Project) -> Cutting:
        return cls.objects.filter(project=project).first() or cls(project=project)

    def side_in(self, raster: Raster) -> int:
        return side_in_pixels(self.size, raster.metres_per_pixel) if self.unit == self.Unit.METRES else self.size


class Outline(models.Model):
    """A field. A project that has any is cut into one chip for each, and not into squares."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="outlines", db_index=False)
    field = models.TextField()
    polygon = models.BinaryField()  # WKB, in longitude and latitude

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "field"], name="field_once_in_a_project")]


class AllowedAddress(models.Model):
    """The site's owner lets STAC files name what lies under this address."""

    prefix = models.TextField(unique=True)


class Sensor(models.Model):
    """A kind of raster. All its scenes are rendered alike."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="sensors", db_index=False)
    name = models.TextField()
    bands = models.JSONField()
    rendering = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="sensor_once_in_a_project")]

    @property
    def colours(self) -> Rendering:
        return Rendering.parse(self.rendering)


class Scene(models.Model):
    """One source image, however many files hold it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="scenes", db_index=False)
    sha256 = models.CharField(max_length=64, db_index=True)
    width = models.IntegerField()
    height = models.IntegerField()
    taken = models.DateTimeField(null=True)
    sensor = models.ForeignKey(Sensor, models.PROTECT, null=True, related_name="scenes")  # none for a photo
    properties = models.JSONField(default=dict)  # what its catalog says of it: texts and numbers, by name
    # Stored when no photo was cut and no edge chip widened. It is cut so still, and its items stay as they are.
    keeps_cut = models.BooleanField(default=False)
    # The box around its chips' footprints, in longitude and latitude.
    west = models.FloatField(null=True)
    south = models.FloatField(null=True)
    east = models.FloatField(null=True)
    north = models.FloatField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "sha256"], name="scene_once_in_a_project")]


class Chip(models.Model):
    """What the encoder sees: a window of a scene, rendered one way."""

    scene = models.ForeignKey(Scene, models.CASCADE, related_name="chips", db_index=False)
    x = models.IntegerField(default=0)
    y = models.IntegerField(default=0)
    width = models.IntegerField()
    height = models.IntegerField()
    rendering = models.TextField(default=PHOTO)
    footprint = models.JSONField(null=True)  # GeoJSON: a polygon, or the point at which a photo was taken
    field = models.TextField(default="")  # the id of the field that is outlined on it, which is its footprint
    outline = models.CharField(max_length=16, default="")  # a digest of that id and polygon
    lattice = models.CharField(max_length=16, default="")  # a digest of the one that its window is on, if any

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["scene", "x", "y", "width", "height", "rendering", "outline", "lattice"], name="chip_once"
            )
        ]

    @property
    def window(self) -> Window:
        return Window(self.x, self.y, self.width, self.height)

    @property
    def cut(self) -> Cut:
        return Cut(
            self.window, self.field, self.outline, shape(self.footprint) if self.outline and self.footprint else None
        )

    @property
    def key(self) -> str:
        """With a model's version, this is all that a vector depends on."""
        window = f"{self.x},{self.y},{self.width},{self.height}"
        return f"{self.scene.sha256}:{window}:{self.rendering}{self.outline}{self.lattice}"


class Judged(models.Manager["Item"]):
    def get_queryset(self) -> models.QuerySet[Item]:
        return super().get_queryset().exclude(kind=Item.Kind.SIDE)


class Windows(models.Manager["Item"]):
    """Those that stand for a window of one file, as an ingest makes them."""

    def get_queryset(self) -> models.QuerySet[Item]:
        return super().get_queryset().exclude(kind=Item.Kind.PAIR)


class Item(models.Model):
    """What is ranked and judged. A pair's chip and file are its later ones."""

    class Kind(models.IntegerChoices):
        CHIP = 0
        SIDE = 1  # a chip in a project of pairs, which is seen only as part of those
        PAIR = 2

    kind = models.SmallIntegerField(choices=Kind, default=Kind.CHIP)
    project = models.ForeignKey(Project, models.CASCADE, related_name="items", db_index=False)
    name = models.TextField()
    chip = models.ForeignKey(Chip, models.PROTECT, related_name="items")
    file = models.ForeignKey(File, models.PROTECT, related_name="items")
    # Its file is gone or holds another image. It keeps its votes and labels, and is no longer offered.
    retired = models.BooleanField(default=False)
    # Someone found nothing to judge in it. It is not offered either, and an ingest does not bring it back.
    unusable = models.BooleanField(default=False)

    objects = Judged()
    windows = Windows()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name", "kind"], name="item_name_once_in_a_project")]
        indexes = [
            models.Index(fields=["project", "id"], name="items_in_order"),
            models.Index(fields=["project"], condition=models.Q(unusable=True), name="items_unusable"),
        ]

    @property
    def image_url(self) -> str:
        return image_url(self.id, self.chip.scene.sha256, self.chip_id)

    @property
    def sides(self) -> list[Item]:
        """A pair's two, the earlier first. A chip has only itself."""
        if self.kind != self.Kind.PAIR:
            return [self]

        related = (f"{side}__{more}" for side in ("before", "after") for more in ("file__archive", "chip__scene"))
        pair = Pair.objects.select_related(*related).get(item=self)
        return [pair.before, pair.after]


class VectorSet(models.Model):
    """A project's vectors from one version of one model."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="vector_set")
    # Names its files and caches. An id would not: a restored or new database counts from the same numbers.
    uid = models.UUIDField(default=uuid.uuid4, unique=True)
    model_version = models.CharField(max_length=64)
    dimensions = models.IntegerField()
    count = models.BigIntegerField(default=0)
    revision = models.BigIntegerField(default=0)  # rises whenever items come or go
    vacancy_revision = models.BigIntegerField(default=0)  # rises whenever a vector may have lost or regained its items
    pair_count = models.BigIntegerField(default=0)

    @property
    def size(self) -> int:
        """How many rows its index has."""
        return self.pair_count if self.project.of_pairs else self.count

    @property
    def file(self) -> VectorFile:
        return vector_file(self.uid, self.dimensions)


class Vector(models.Model):
    """Says which row of the vector file belongs to a chip."""

    vector_set = models.ForeignKey(VectorSet, models.CASCADE, related_name="vectors", db_index=False)
    chip = models.ForeignKey(Chip, models.PROTECT, related_name="vectors", db_index=False)
    row = models.BigIntegerField()
    checksum = models.BigIntegerField()
    given = models.BooleanField(default=False)  # made elsewhere, and so never lent to another project

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["chip", "vector_set"], name="one_vector_for_a_chip"),
            models.UniqueConstraint(fields=["vector_set", "row"], name="one_chip_for_a_row"),
        ]


class GridSet(models.Model):
    """Grids of tokens from one backbone. Each row is of the chip that has that row in the vector set."""

    vector_set = models.ForeignKey(VectorSet, models.CASCADE, related_name="grid_sets", db_index=False)
    uid = models.UUIDField(default=uuid.uuid4, unique=True)
    backbone = models.TextField(default="")  # its name, unless it is the project's encoder
    backbone_version = models.CharField(max_length=64)
    side = models.IntegerField()  # in cells
    dimensions = models.IntegerField()
    count = models.BigIntegerField(default=0)
    is_followed = models.BooleanField(default=False)  # search reads it, so an ingest adds to it

    class Meta:
        constraints = [models.UniqueConstraint(fields=["vector_set", "backbone_version", "side"], name="grid_set_once")]

    @property
    def file(self) -> VectorFile:
        return vector_file(self.uid, self.side**2 * self.dimensions)

    def read(self, rows: np.ndarray) -> np.ndarray:
        """Of the shape (rows, cells, dimensions)."""
        return as_floats(self.file.read(rows)).reshape(len(rows), self.side**2, self.dimensions)


class Pair(models.Model):
    """What a pair's item is made of. Its vector is put together from those of its sides."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="pair")
    vector_set = models.ForeignKey(VectorSet, models.CASCADE, related_name="pairs", db_index=False)
    row = models.BigIntegerField()  # in the index
    before = models.ForeignKey(Item, models.PROTECT, related_name="+")
    after = models.ForeignKey(Item, models.PROTECT, related_name="+")
    before_row = models.BigIntegerField()  # in the vector file
    after_row = models.BigIntegerField()
    change = models.FloatField()  # how much differs, from 0 to 1
    # As much of an ISO date as is known.
    before_date = models.CharField(max_length=10, default="")
    after_date = models.CharField(max_length=10, default="")
    # Shared by the pairs of one spot, where scenes were matched by their ground.
    place = models.TextField(default="")
    skips_dates = models.BooleanField(default=False)  # so it serves only a search that names dates

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["vector_set", "row"], name="one_pair_for_a_row"),
            models.UniqueConstraint(fields=["before", "after"], name="two_sides_make_one_pair"),
        ]
        indexes = [models.Index(fields=["vector_set"], condition=models.Q(skips_dates=True), name="pairs_skipping")]


def image_url(item_id: int, sha256: str, chip_id: int) -> str:
    """Hash and chip let a browser keep the image for good. Pages need hundreds of these, and `reverse` is slow."""
    return f"/api/v1/items/{item_id}/image/?v={sha256[:12]}-{chip_id}"
