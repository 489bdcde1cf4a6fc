from rest_framework import serializers

from labeling.consensus import Cause
from labeling.stopping import Step
from workbench.annotation.records import Standing
from workbench.audits.serializers import EstimateOutput


class QueryFiguresOutput(serializers.Serializer):
    id = serializers.IntegerField(source="query.id")
    text = serializers.CharField(source="query.text")
    state = serializers.CharField(source="query.state")
    class_set = serializers.IntegerField(source="query.class_set_id", allow_null=True)

    seen = serializers.IntegerField(source="totals.seen", help_text="Items that have a vote or a ruling.")
    labels = serializers.IntegerField(source="totals.labels", help_text="By people.")
    matches = serializers.IntegerField(source="totals.matches")
    model_labels = serializers.IntegerField()
    curve = serializers.ListField(
        source="totals.curve",
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="Pairs of items seen and matches among them.",
    )

    matches_left = EstimateOutput(source="outlook.matches_left", allow_null=True)
    views_to_find = serializers.IntegerField(source="outlook.views_to_find", allow_null=True)
    precision = EstimateOutput(source="outlook.precision", allow_null=True)
    recall = EstimateOutput(source="outlook.recall", allow_null=True)
    is_audited = serializers.BooleanField(source="outlook.is_audited")
    step = serializers.CharField(source="outlook.step", help_text=f"One of {', '.join(Step)}.")
    advice = serializers.CharField(source="outlook.advice", help_text="The step, as a sentence.")

    expected_errors = serializers.FloatField(allow_null=True, help_text="Wrong labels, going by the votes.")
    agreement = serializers.FloatField(source="totals.agreement", allow_null=True, help_text="Krippendorff's alpha.")
    compared = serializers.IntegerField(source="totals.compared", help_text="The items that `agreement` rests on.")
    disputes = serializers.IntegerField()


class PersonFiguresOutput(serializers.Serializer):
    name = serializers.CharField(source="record.person.name")
    standing = serializers.CharField(source="record.standing", help_text=f"One of {', '.join(Standing.values)}.")
    accuracy = EstimateOutput(source="record.accuracy", allow_null=True, help_text="The mean of the next two.")
    on_matches = serializers.FloatField(source="record.on_matches", allow_null=True)
    on_others = serializers.FloatField(source="record.on_others", allow_null=True)
    compared = serializers.IntegerField(source="record.compared", help_text="The votes that `accuracy` rests on.")
    is_set_aside = serializers.BooleanField(source="record.is_set_aside")
    decisions = serializers.IntegerField()
    decisions_a_day = serializers.FloatField(help_text="On the days on which they worked.")


class DayOutput(serializers.Serializer):
    day = serializers.DateField(help_text="In UTC.")
    person = serializers.CharField()
    decisions = serializers.IntegerField()


class WaitingDisputesOutput(serializers.Serializer):
    query = serializers.IntegerField(source="query.id")
    cause = serializers.CharField(help_text=f"One of {', '.join(Cause)}.")
    count = serializers.IntegerField()


class BoardOutput(serializers.Serializer):
    queries = QueryFiguresOutput(many=True)
    people = PersonFiguresOutput(many=True)
    days = DayOutput(many=True)
    disputes = WaitingDisputesOutput(many=True)
