from rest_framework import serializers

from labeling.consensus import Source
from labeling.sampling import Reason
from workbench.annotation.models import Query, Verdict
from workbench.inputs import Id
from workbench.search.serializers import MAX_TEXT, SoughtInput

MAX_GUIDELINE = 20_000
MAX_OVERLAP = 25
MAX_CLAIM = 1000
MAX_VOTES = 5000
MAX_SEQ = 2**53  # what JavaScript can count to
STATES = "`open`, `paused` or `closed`."


class GuidelineInput(serializers.Serializer):
    guideline = serializers.CharField(allow_blank=True, max_length=MAX_GUIDELINE)


class QueryInput(SoughtInput):
    text = serializers.CharField(max_length=MAX_TEXT)
    guideline = serializers.CharField(default="", allow_blank=True, max_length=MAX_GUIDELINE)
    goal = serializers.ChoiceField(Query.Goal.choices, default=Query.Goal.FIND)
    overlap = serializers.IntegerField(
        default=None,
        allow_null=True,
        min_value=1,
        max_value=MAX_OVERLAP,
        help_text="Exactly this many yes or no votes on each item. Without it, a lone vote stands until contested.",
    )


class QueryOutput(serializers.ModelSerializer):
    project = serializers.CharField(source="project.name")
    state = serializers.CharField(help_text=STATES)

    class Meta:
        model = Query
        fields = ["id", "project", "text", "filters", "context", "guideline", "goal", "overlap", "created"]
        fields += ["state", "class_set", "replaced_by"]


class NewQueryOutput(QueryOutput):
    notice = serializers.CharField(allow_null=True, help_text="Says so if the text was cut.")

    class Meta(QueryOutput.Meta):
        fields = [*QueryOutput.Meta.fields, "notice"]


class ClaimInput(serializers.Serializer):
    count = serializers.IntegerField(default=12, min_value=1, max_value=MAX_CLAIM)


class LentOutput(serializers.Serializer):
    id = serializers.IntegerField()
    item = serializers.IntegerField()
    name = serializers.CharField()
    reason = serializers.ChoiceField([reason.value for reason in Reason])
    image = serializers.CharField()
    seq = serializers.IntegerField(help_text="Of the last vote on this task, or -1. A new vote needs a higher one.")


class HeldOutput(serializers.Serializer):
    tasks = LentOutput(many=True)


class ClaimOutput(HeldOutput):
    upcoming = serializers.ListField(child=serializers.CharField(), help_text="Images worth fetching ahead.")


class ReleaseInput(serializers.Serializer):
    tasks = serializers.ListField(child=Id(), max_length=MAX_VOTES)


class BallotInput(serializers.Serializer):
    task = Id()
    verdict = serializers.ChoiceField(Verdict.choices)
    seq = serializers.IntegerField(default=0, min_value=0, max_value=MAX_SEQ, help_text="Higher, for a correction.")


class VotesInput(serializers.Serializer):
    votes = serializers.ListField(child=BallotInput(), max_length=MAX_VOTES)


class StandingOutput(serializers.Serializer):
    task = serializers.IntegerField(source="id")
    verdict = serializers.CharField(help_text="Empty if the vote was withdrawn.")
    seq = serializers.IntegerField()


class VotesOutput(serializers.Serializer):
    standing = StandingOutput(many=True)


class HistoryInput(serializers.Serializer):
    task = serializers.ListField(child=Id(), default=list, max_length=MAX_CLAIM, help_text="Only these tasks.")


class HistoryOutput(StandingOutput):
    item = serializers.IntegerField(source="item_id")
    name = serializers.CharField(source="item.name")
    reason = serializers.CharField()


class ProgressOutput(serializers.Serializer):
    seen = serializers.IntegerField()
    found = serializers.IntegerField()
    curve = serializers.ListField(child=serializers.ListField(child=serializers.IntegerField()))
    dry_run = serializers.IntegerField(help_text="How many of your latest items in a row were no match.")
    suggests_stopping = serializers.BooleanField()
    is_ingesting = serializers.BooleanField()


class LabelOutput(serializers.Serializer):
    item = serializers.IntegerField(source="item_id")
    name = serializers.CharField(source="item.name")
    match = serializers.BooleanField()
    source = serializers.ChoiceField([source.value for source in Source])  # type: ignore[assignment]
