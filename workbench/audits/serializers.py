from typing import Any

from rest_framework import serializers

from labeling.stopping import Step
from labeling.strata import Group
from workbench.audits.drawing import LARGEST, SMALLEST, USUAL_SIZE
from workbench.audits.models import Audit, State
from workbench.audits.readings import reading_of


class AuditInput(serializers.Serializer):
    size = serializers.IntegerField(
        min_value=SMALLEST, max_value=LARGEST, default=USUAL_SIZE, help_text="How many items to draw."
    )


class EstimateOutput(serializers.Serializer):
    value = serializers.FloatField()
    low = serializers.FloatField()
    high = serializers.FloatField()


class FiguresOutput(serializers.Serializer):
    precision = EstimateOutput(allow_null=True, help_text="Of the labels at the draw, if any match was checked.")
    recall = EstimateOutput(allow_null=True)
    matches_left = EstimateOutput(allow_null=True)


class OutlookOutput(FiguresOutput):
    is_audited = serializers.BooleanField(help_text="If so, the ranges are 95% intervals. If not, they are rough.")
    views_to_find = serializers.IntegerField(allow_null=True, help_text="To find nine in ten of the matches left.")
    seconds_for_a_view = serializers.FloatField(allow_null=True)
    step = serializers.ChoiceField(list(Step))
    advice = serializers.CharField()


class StratumOutput(serializers.Serializer):
    group = serializers.ChoiceField(list(Group))
    size = serializers.IntegerField()
    right = serializers.IntegerField()
    wrong = serializers.IntegerField()
    unknown = serializers.IntegerField()


class AuditResultOutput(FiguresOutput):
    strata = StratumOutput(many=True)
    unchecked_labels = serializers.IntegerField(help_text="People's labels that are taken as right.")
    unconfirmed = serializers.IntegerField(help_text="Answers that count against a label on one person's word.")
    is_outdated = serializers.BooleanField()


class AuditOutput(serializers.Serializer):
    id = serializers.IntegerField()
    query = serializers.IntegerField(source="query_id")
    state = serializers.CharField(help_text=f"One of {', '.join(State)}.")
    created = serializers.DateTimeField()
    drawn = serializers.IntegerField()
    settled = serializers.IntegerField()
    result = AuditResultOutput(allow_null=True, help_text="Once it is done.")

    def to_representation(self, audit: Audit) -> dict[str, Any]:
        reading, result = reading_of(audit), None
        if audit.state == State.DONE:
            caveats = {name: getattr(reading, name) for name in ("unchecked_labels", "unconfirmed", "is_outdated")}
            result = {**vars(reading.figures), "strata": reading.samples, **caveats}
        return super().to_representation({**vars(audit), **vars(reading), "result": result})
