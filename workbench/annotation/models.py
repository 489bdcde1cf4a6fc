from typing import ClassVar

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from labeling.panels import Advice
from workbench.catalog.models import Item
from workbench.projects.models import Person, Project
from workbench.search.models import Example, Key
from workbench.search.terms import Term, terms_of


class ClassSet(models.Model):
    """Queries that exclude each other. A yes to one is a no to the rest."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="class_sets")
    name = models.CharField(max_length=200)


class Query(models.Model):
    class Goal(models.TextChoices):
        FIND = "find"
        TEACH = "teach"

    class State(models.TextChoices):
        OPEN = "open", _("Open")
        PAUSED = "paused", _("Paused")
        CLOSED = "closed", _("Closed")

    project = models.ForeignKey(Project, models.CASCADE, related_name="queries")
    text = models.TextField()
    like = models.ManyToManyField(Item, related_name="+")
    examples = models.ManyToManyField(Example, related_name="+")
    unlike = models.ManyToManyField(Item, related_name="+")
    # As `Conditions.as_json` gives them. The context is soft evidence: a list, of which the best fit counts.
    filters = models.JSONField(default=dict)
    context = models.JSONField(default=list)
    guideline = models.TextField(default="")
    goal = models.CharField(max_length=16, choices=Goal, default=Goal.FIND)
    overlap = models.PositiveSmallIntegerField(null=True)
    key = models.OneToOneField(Key, models.PROTECT, related_name="+")
    # Counts the changes to its tallies, so that a learner can read only what is new to it.
    revision = models.BigIntegerField(default=0)
    author = models.ForeignKey(Person, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class_set = models.ForeignKey(ClassSet, models.PROTECT, null=True, related_name="queries")
    state = models.CharField(max_length=16, choices=State, default=State.OPEN)
    rank = models.IntegerField(default=0)  # the lowest is worked on first
    assignees = models.ManyToManyField(Person, related_name="+")  # with none, it is everyone's
    # The project's highest item id when it was closed. Higher ones are imagery that it has not seen.
    closed_at_item = models.BigIntegerField(null=True)
    # The query that rechecks its labels under a new meaning. Its own then stay out of exports and search.
    replaced_by = models.OneToOneField("self", models.PROTECT, null=True, related_name="replaces")

    @property
    def rivals(self) -> models.QuerySet[Query]:
        """The other queries of its class set."""
        if self.class_set_id is None:
            return Query.objects.none()
        return Query.objects.filter(class_set_id=self.class_set_id).exclude(id=self.id).order_by("id")

    @property
    def terms(self) -> list[Term]:
        return terms_of(self.filters, self.context)

    @property
    def held_tasks(self) -> models.QuerySet[Task]:
        return self.tasks.filter(verdict="", lease_ends__gt=timezone.now())


class Verdict(models.TextChoices):
    YES = "yes", _("Yes")
    NO = "no", _("No")
    UNSURE = "unsure", _("Unsure")
    UNUSABLE = "unusable", _("Unusable")  # neither yes nor no, and takes the item out of every query
    WITHDRAWN = "withdrawn"  # takes back an earlier vote


class Task(models.Model):
    """One item lent to one person for one query."""

    query = models.ForeignKey(Query, models.CASCADE, related_name="tasks", db_index=False)
    item = models.ForeignKey(Item, models.PROTECT, related_name="+")
    person = models.ForeignKey(Person, models.PROTECT, related_name="+", db_index=False)
    reason = models.CharField(max_length=16)
    lease_ends = models.DateTimeField()
    # Of the vote that stands. The verdict is empty before the first vote, and after one is withdrawn.
    verdict = models.CharField(max_length=16, default="")
    seq = models.BigIntegerField(default=-1)
    set_aside = models.BooleanField(default=False)  # its vote is kept, and counts for nothing
    is_gold = models.BooleanField(default=False)  # lent after its item was ruled on, to test its holder
    belief = models.FloatField(null=True)  # the learner's, when a team was lent it

    class Meta:
        constraints = [models.UniqueConstraint(fields=["query", "item", "person"], name="one_task_for_a_person")]
        indexes = [
            models.Index(fields=["query", "lease_ends"], condition=Q(verdict=""), name="tasks_held"),
            models.Index(fields=["query", "person", "id"], name="tasks_of_a_person"),
        ]


class Vote(models.Model):
    """Only ever added. Of a task's votes the highest `seq` stands, and among equals the first to arrive."""

    task = models.ForeignKey(Task, models.PROTECT, related_name="votes", db_index=False)
    verdict = models.CharField(max_length=16, choices=Verdict)
    seq = models.BigIntegerField()
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "seq", "verdict"], name="a_vote_sent_again_is_one")]


class Tally(models.Model):
    """Where an item stands in a query. Everything from `match` on follows from the fields above it."""

    query = models.ForeignKey(Query, models.CASCADE, related_name="tallies", db_index=False)
    item = models.ForeignKey(Item, models.PROTECT, related_name="tallies")
    revision = models.BigIntegerField()
    yes = models.IntegerField(default=0)
    no = models.IntegerField(default=0)
    unsure = models.IntegerField(default=0)
    ruling = models.BooleanField(null=True)
    # It is offered until it has this many yes or no votes, and its tasks carry this reason.
    wanted = models.IntegerField(default=0)
    wanted_for = models.CharField(max_length=16, default="")
    doubt = models.CharField(max_length=16, default="")  # a `Cause` of dispute that its own votes do not show
    was_disputed = models.BooleanField(default=False)

    # The source of a yes that a file has brought, and of a no.
    imported_yes = models.CharField(max_length=16, default="")
    imported_no = models.CharField(max_length=16, default="")
    imported_confidence = models.FloatField(null=True)
    challenged = models.BooleanField(null=True)  # the label that a file has contradicted, until somebody rules

    # The votes as they were last weighed: a `Judgement`, and what it went by.
    belief = models.FloatField(null=True)
    lean = models.BooleanField(null=True)
    agreeing = models.IntegerField(default=0)
    advice = models.CharField(max_length=16, default=Advice.ASK_AGAIN.value)
    answer = models.FloatField(null=True)
    risk = models.FloatField(default=0)
    is_stranded = models.BooleanField(default=False)  # nobody at work is left to break its tie

    match = models.BooleanField(null=True)
    source = models.CharField(max_length=16, default="")
    disputed = models.BooleanField(default=False)
    cause = models.CharField(max_length=16, default="")  # of the dispute
    missing = models.IntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["query", "item"], name="one_tally_for_an_item")]
        indexes = [
            models.Index(fields=["query", "id"], name="tallies_in_order"),
            models.Index(fields=["query", "revision"], name="tallies_new_to_the_learner"),
            models.Index(fields=["query", "revision", "id"], condition=Q(missing__gt=0), name="tallies_waiting"),
            models.Index(fields=["query", "id"], condition=Q(advice=Advice.BREAK_TIE.value), name="tallies_tied"),
            models.Index(fields=["query", "id"], condition=Q(ruling__isnull=False), name="tallies_ruled"),
            models.Index(fields=["query", "id"], condition=Q(disputed=True), name="tallies_in_dispute"),
        ]

    @property
    def imported(self) -> dict[bool, str]:
        """Each imported answer, with its source."""
        return {match: source for match, source in ((True, self.imported_yes), (False, self.imported_no)) if source}


class Labels(models.Manager["Label"]):
    def get_queryset(self) -> models.QuerySet[Label]:
        return super().get_queryset().filter(match__isnull=False)


class Label(Tally):
    """A tally that has a standing answer."""

    objects: ClassVar[Labels] = Labels()

    class Meta:
        proxy = True


class Voter(models.Model):
    """Someone who has claimed or voted in a query."""

    query = models.ForeignKey(Query, models.CASCADE, related_name="voters", db_index=False)
    person = models.ForeignKey(Person, models.PROTECT, related_name="+")
    last_seen = models.DateTimeField()
    # No tally below this revision waits for their vote, as long as the catalog stays at its own.
    waiting_from = models.BigIntegerField(default=0)
    catalog_revision = models.BigIntegerField(default=0)
    record = models.JSONField(null=True)  # as `labeling.reliability` counts it

    class Meta:
        constraints = [models.UniqueConstraint(fields=["query", "person"], name="one_voter_for_a_person")]


class Assessment(models.Model):
    """A query's `Panel`, and the revision up to which it has seen the votes."""

    query = models.OneToOneField(Query, models.CASCADE, related_name="+")
    revision = models.BigIntegerField()
    items = models.IntegerField()  # how many it went by
    panel = models.JSONField()


class SetAside(models.Model):
    """An admin's word that none of this person's votes count in this project."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="set_aside")
    person = models.ForeignKey(Person, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "person"], name="set_aside_once")]
