from rest_framework import serializers

from labeling.teaching import LATEST_ANSWERS
from workbench.annotation.models import Query
from workbench.annotation.serializers import LabelOutput
from workbench.inputs import Id
from workbench.jobs.api import JobOutput


class ListedLabelOutput(LabelOutput):
    name = serializers.CharField()
    sureness = serializers.FloatField(allow_null=True, help_text="Of a model's label: 0 is a toss-up, and 0.5 is sure.")


class CorrectionInput(serializers.Serializer):
    item = Id()
    verdict = serializers.ChoiceField(["yes", "no"])


class GoalInput(serializers.Serializer):
    goal = serializers.ChoiceField(Query.Goal.choices)


class TeachingOutput(GoalInput):
    labels = serializers.IntegerField(help_text="How many of the model's labels stand.")
    matches = serializers.IntegerField(help_text="How many of those are matches.")
    has_learned = serializers.BooleanField(help_text="False until there are both a match and a rejection.")
    changed = serializers.IntegerField(
        allow_null=True, help_text=f"On how many items the last {LATEST_ANSWERS} answers changed its mind."
    )
    has_settled = serializers.BooleanField()
    is_current = serializers.BooleanField(help_text="Whether its labels follow from all votes so far.")
    job = JobOutput(allow_null=True, help_text="The job that labels a large archive, while they do not.")
