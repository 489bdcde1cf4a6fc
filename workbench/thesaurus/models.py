from django.db import models

from retrieval import thesaurus
from workbench.projects.models import Project


class Edition(models.Model):
    """Changes with any of a project's entries, so that what was worked out from them can be cached."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    revision = models.BigIntegerField(default=0)


class Entry(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="entries", db_index=False)
    term = models.TextField()
    key = models.TextField()  # the same for all spellings of the term
    synonyms = models.JSONField(default=list)
    circumstances = models.TextField(default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="term_once_in_a_project")]

    @property
    def plain(self) -> thesaurus.Entry:
        return thesaurus.Entry(self.term, tuple(self.synonyms), self.circumstances)
