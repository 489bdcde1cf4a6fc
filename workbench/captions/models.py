from django.db import models
from django.db.models import Q
from django.utils.translation import pgettext_lazy

from workbench.annotation.models import Query
from workbench.catalog.models import Item
from workbench.projects.models import Person, Project


class ReviewState(models.TextChoices):
    WAITING = "waiting", pgettext_lazy("caption", "Waiting for review")
    ACCEPTED = "accepted", pgettext_lazy("caption", "Accepted")
    REJECTED = "rejected", pgettext_lazy("caption", "Rejected")


# A model's caption that nobody has accepted, edited or rejected.
UNREVIEWED = ~Q(model="") & Q(author=None, review_state=ReviewState.WAITING)


class Caption(models.Model):
    """A text for one item. Everything from `text` on follows from its revisions."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="captions", db_index=False)
    item = models.ForeignKey(Item, models.PROTECT, related_name="captions")
    query = models.ForeignKey(Query, models.PROTECT, null=True, related_name="+")  # whose text it corrects
    # An imported one has no author, and the name of its file.
    first_author = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+", db_index=False)
    source = models.TextField(default="")
    model = models.TextField(default="")  # that wrote it first
    doubt = models.FloatField(default=0.5)  # from 0 to 1. Of those with no author, the most doubtful is reviewed first

    text = models.TextField()
    language = models.CharField(max_length=35)
    author = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+", db_index=False)  # of that text
    review_state = models.CharField(max_length=16, choices=ReviewState, default=ReviewState.WAITING)
    is_changed = models.BooleanField(null=True)  # A model's caption of a pair says whether the change is durable.
    revision = models.IntegerField(default=0)  # the number of its latest

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "first_author", "query"], name="one_correction_by_a_person"),
            models.UniqueConstraint(
                fields=["item", "first_author"], condition=Q(query=None), name="one_description_by_a_person"
            ),
        ]
        indexes = [
            models.Index(fields=["project", "id"], name="captions_in_order"),
            models.Index(fields=["project", "review_state", "author", "id"], name="captions_to_review"),
            models.Index(fields=["project", "review_state", "author", "-doubt", "id"], name="captions_most_doubtful"),
            models.Index(fields=["project", "model", "item"], name="captions_by_a_model"),
        ]

    @property
    def alternatives(self) -> list[Revision]:
        """Texts that clashed with its own, and that nobody has chosen between yet."""
        revisions = self.revisions.all()
        seen = max(revision.base for revision in revisions if revision.kind != Revision.Kind.CLASHED)
        return [revision for revision in revisions if revision.kind == Revision.Kind.CLASHED and revision.number > seen]


class Revision(models.Model):
    """What one person did to a caption. Only ever added."""

    class Kind(models.TextChoices):
        WROTE = "wrote", pgettext_lazy("caption", "Written")
        EDITED = "edited", pgettext_lazy("caption", "Edited")
        # Someone else had changed the caption meanwhile. This text is kept, and does not stand.
        CLASHED = "clashed", pgettext_lazy("caption", "Edited at the same time")
        ACCEPTED = "accepted", pgettext_lazy("caption", "Accepted")
        REJECTED = "rejected", pgettext_lazy("caption", "Rejected")

    caption = models.ForeignKey(Caption, models.CASCADE, related_name="revisions", db_index=False)
    number = models.IntegerField()
    base = models.IntegerField()  # the number of the latest revision that its author had seen
    kind = models.CharField(max_length=16, choices=Kind)
    text = models.TextField()
    language = models.CharField(max_length=35)
    is_changed = models.BooleanField(null=True)
    author = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+", db_index=False)
    created = models.DateTimeField(auto_now_add=True)
    digest = models.CharField(max_length=64)  # of the request

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["caption", "number"], name="revisions_are_numbered"),
            models.UniqueConstraint(fields=["caption", "digest"], name="a_revision_sent_again_is_one"),
        ]


class Plan(models.Model):
    """What a project wants described."""

    class Scope(models.TextChoices):
        NOTHING = "nothing"
        IMAGERY = "imagery"
        MATCHES = "matches"

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    scope = models.CharField(max_length=16, choices=Scope, default=Scope.NOTHING)
    query = models.ForeignKey(Query, models.PROTECT, null=True, related_name="+")
    guideline = models.TextField(default="")
    # The id of the item last lent. The queue goes on from here, and so does not walk over all that is described.
    reached = models.BigIntegerField(default=0)

    @classmethod
    def of(cls, project: Project) -> Plan:
        return cls.objects.filter(project=project).first() or cls(project=project)

    @property
    def current_query(self) -> Query | None:
        """Its query, or the one that has replaced that."""
        query = self.query
        while query and query.replaced_by:
            query = query.replaced_by
        return query


class Subject(models.Model):
    """A caption to review or, with none, an item to describe, as it concerns one person."""

    person = models.ForeignKey(Person, models.CASCADE, related_name="+", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="+", db_index=False)
    caption = models.ForeignKey(Caption, models.CASCADE, null=True, related_name="+", db_index=False)

    class Meta:
        abstract = True


class Loan(Subject):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    lease_ends = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item"], condition=Q(caption=None), name="one_person_describes_an_item"),
            models.UniqueConstraint(fields=["caption"], name="one_person_reviews_a_caption"),
        ]


class Skip(Subject):
    """It is left to other people."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "person"], condition=Q(caption=None), name="item_skipped_once"),
            models.UniqueConstraint(fields=["caption", "person"], name="caption_skipped_once"),
        ]
