from typing import Any

from django.db import models

from retrieval.reports.passages import Passage
from workbench.projects.models import Project


def edited(read: dict[str, Any], edits: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in {**read, **edits}.items() if value}


class Report(models.Model):
    """Its sentences are kept, and its file is not."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="reports", db_index=False)
    name = models.TextField()
    digest = models.CharField(max_length=64)
    created = models.DateTimeField(auto_now_add=True)
    # A person's answers, which outrank what the report says of itself.
    given_date = models.DateField(null=True)
    day_first = models.BooleanField(null=True)
    # What the last reading found, and its reader's fingerprints: in all, and on this report's words.
    written = models.DateField(null=True)
    questions = models.JSONField(default=list)
    read_by = models.CharField(max_length=64, default="")
    read_with = models.CharField(max_length=64, default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="report_once_in_a_project")]


class Sentence(models.Model):
    report = models.ForeignKey(Report, models.CASCADE, related_name="sentences")
    text = models.TextField()
    paragraph = models.IntegerField()
    level = models.SmallIntegerField()
    is_row = models.BooleanField()

    class Meta:
        ordering = ["id"]

    @property
    def passage(self) -> Passage:
        return Passage(self.text, self.paragraph, self.level, self.is_row)


class Mention(models.Model):
    """A sentence's word that a thing was seen, or was absent."""

    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="mentions")
    project = models.ForeignKey(Project, models.CASCADE, related_name="mentions", db_index=False)
    thing = models.TextField()
    key = models.TextField()  # the same for a thing under all its names
    seen = models.BooleanField()
    read = models.JSONField()  # as `Conditions.as_json` gives them
    question = models.CharField(max_length=16, default="")  # why it has no date
    # What people did. Reading again leaves it alone.
    edits = models.JSONField(default=dict)  # the fields of `read` that were replaced
    dropped = models.BooleanField(default=False)
    kept = models.BooleanField(default=False)  # even if a later reading does not find it

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["project", "key"], name="mentions_of_a_thing")]

    @property
    def conditions(self) -> dict[str, Any]:
        return edited(self.read, self.edits)

    @property
    def open_question(self) -> str:
        return "" if {"start", "end"} & self.conditions.keys() else self.question
