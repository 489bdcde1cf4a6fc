from typing import Any

from django.utils.translation import gettext, gettext_lazy
from rest_framework import serializers

from workbench.inputs import Id
from workbench.proposals.proposing import Standing
from workbench.reports.serializers import MentionOutput
from workbench.search.conditions import ConditionsInput
from workbench.search.serializers import MAX_TEXT

MAX_CHOSEN = 200


class ChangeInput(serializers.Serializer):
    id = Id()
    conditions = ConditionsInput(required=False, help_text="In place of the sentence's own.")
    dropped = serializers.BooleanField(required=False, help_text="Leaves it out of the query, and of search.")

    def validate_conditions(self, conditions: dict[str, Any]) -> dict[str, Any]:
        if "region" in conditions:
            raise serializers.ValidationError(gettext("A sentence has zones, and no region."))
        return conditions


class EditInput(serializers.Serializer):
    text = serializers.CharField(required=False, max_length=MAX_TEXT)
    sentences = serializers.ListField(child=ChangeInput(), default=list, max_length=1000)


class ChosenInput(serializers.Serializer):
    proposals = serializers.ListField(
        child=Id(),
        allow_empty=False,
        max_length=MAX_CHOSEN,
        error_messages=dict.fromkeys(("required", "empty"), gettext_lazy("Choose at least one.")),
    )


class SightingOutput(MentionOutput):
    text = serializers.CharField(source="sentence.text")
    report = serializers.IntegerField(source="sentence.report_id")
    report_name = serializers.CharField(source="sentence.report.name")
    query = serializers.IntegerField(source="link.query_id", allow_null=True, help_text="That it went into.")


class ProposalOutput(serializers.Serializer):
    id = serializers.IntegerField()
    text = serializers.CharField()
    standing = serializers.ChoiceField([standing.value for standing in Standing])
    query = serializers.IntegerField(source="query_id", allow_null=True)
    context = serializers.ListField(child=serializers.DictField(), help_text="With the text, a search previews it.")  # type: ignore[assignment]
    sentences = SightingOutput(source="mentions", many=True)


class ProposalsOutput(serializers.Serializer):
    proposals = ProposalOutput(many=True)
