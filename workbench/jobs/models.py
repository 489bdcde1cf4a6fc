from django.db import models
from django.utils import timezone
from django.utils.translation import gettext, gettext_lazy

from workbench.projects.models import Project
from workbench.wording import MessageField


class State(models.TextChoices):
    QUEUED = "queued", gettext_lazy("Queued")
    RUNNING = "running", gettext_lazy("Running")
    DONE = "done", gettext_lazy("Done")
    FAILED = "failed", gettext_lazy("Failed")
    CANCELLED = "cancelled", gettext_lazy("Cancelled")


ACTIVE = (State.QUEUED, State.RUNNING)


class Job(models.Model):
    """The row is the truth, and the broker only carries its id."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=32)
    subject = models.BigIntegerField()  # the id of what it works on, in a table that its kind knows
    title = MessageField()
    options = models.JSONField(default=dict)

    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    # Whoever runs the job holds this. Changing it stops them, and voids what they would still report.
    lease = models.UUIDField(null=True)
    touched = models.DateTimeField(default=timezone.now)

    stage = MessageField(default="")
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    seconds_left = models.FloatField(null=True)
    error = MessageField(default="")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "subject"], name="one_job_for_a_subject")]
        indexes = [models.Index(fields=["state", "touched"], name="jobs_for_the_sweeper")]

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE

    @property
    def time_left(self) -> str:
        if self.seconds_left is None:
            return ""

        minutes = round(self.seconds_left / 60)
        if minutes >= 90:
            return gettext("about %(hours)s h %(minutes)s min left") % {"hours": minutes // 60, "minutes": minutes % 60}
        if minutes:
            return gettext("about %(minutes)s min left") % {"minutes": minutes}
        return gettext("under a minute left")


class Worker(models.Model):
    """A process that serves queues. It gives a sign of life every few seconds."""

    name = models.TextField(unique=True)  # its machine, its process and a random part
    queues = models.JSONField()
    device = models.TextField()
    started = models.DateTimeField(auto_now_add=True)
    seen = models.DateTimeField()
