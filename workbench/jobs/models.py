from django.db import models
from django.utils import timezone

from workbench.projects.models import Project


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (State.QUEUED, State.RUNNING)


class Job(models.Model):
    """The row is the truth, and the broker only carries its id."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=32)
    subject = models.BigIntegerField()  # the id of what it works on, in a table that its kind knows
    title = models.TextField()
    options = models.JSONField(default=dict)

    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    # Whoever runs the job holds this. Changing it stops them, and voids what they would still report.
    lease = models.UUIDField(null=True)
    touched = models.DateTimeField(default=timezone.now)

    stage = models.TextField(default="")
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(default=0)
    seconds_left = models.FloatField(null=True)
    error = models.TextField(default="")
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
            return f"about {minutes // 60} h {minutes % 60} min left"
        return f"about {minutes} min left" if minutes else "under a minute left"
