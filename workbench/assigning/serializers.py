from rest_framework import serializers

from workbench.annotation.models import Query
from workbench.annotation.serializers import MAX_GUIDELINE, STATES
from workbench.assigning.hindrances import Cause, fault_of
from workbench.assigning.meaning import Labels
from workbench.assigning.pieces import Piece
from workbench.assigning.reopening import new_images
from workbench.assigning.starting import Move
from workbench.inputs import Id
from workbench.search.conditions import MAX_CONTEXTS, ConditionsInput
from workbench.search.serializers import MAX_EXAMPLES, MAX_TEXT

MAX_ASSIGNEES = 1000
MAX_SPENT = 500


class ControlInput(serializers.Serializer):
    state = serializers.ChoiceField(Query.State.values, required=False)
    assignees = serializers.ListField(
        child=serializers.CharField(max_length=80),
        required=False,
        max_length=MAX_ASSIGNEES,
        help_text="People's names. With none, it is everyone's.",
    )
    position = serializers.IntegerField(required=False, min_value=1, help_text="In the project's order, from 1.")


class MeaningInput(serializers.Serializer):
    """What is left out stays as it is."""

    text = serializers.CharField(required=False, max_length=MAX_TEXT)
    guideline = serializers.CharField(required=False, allow_blank=True, max_length=MAX_GUIDELINE)
    like = serializers.ListField(child=Id(), required=False, max_length=MAX_EXAMPLES)
    unlike = serializers.ListField(child=Id(), required=False, max_length=MAX_EXAMPLES)
    examples = serializers.ListField(child=Id(), required=False, max_length=MAX_EXAMPLES)
    filters = ConditionsInput(required=False)
    context = ConditionsInput(many=True, required=False, max_length=MAX_CONTEXTS)  # type: ignore[assignment, call-arg]
    labels = serializers.ChoiceField(Labels.values, required=False, help_text="Needed if the query has any.")


class StartInput(serializers.Serializer):
    query = Id(required=False, help_text="The one that you are on, if any.")
    spent = serializers.ListField(
        child=Id(), default=list, max_length=MAX_SPENT, help_text="Queries whose claims have just come back empty."
    )


class HindranceOutput(serializers.Serializer):
    cause = serializers.ChoiceField(Cause.values)
    words = serializers.CharField()


class PieceOutput(serializers.Serializer):
    query = serializers.IntegerField(source="first.id")
    queries = serializers.ListField(source="ids", child=serializers.IntegerField(), help_text="All of a class set's.")
    class_set = serializers.IntegerField(source="first.class_set_id", allow_null=True)
    title = serializers.CharField(help_text="The query's text, or the class set's name.")
    page = serializers.CharField(help_text="The address at which it is labelled.")


class AdviceOutput(serializers.Serializer):
    work = PieceOutput(allow_null=True, help_text="What to claim from next. Null if there is nothing for you.")
    move = serializers.ChoiceField(Move.values, allow_null=True, help_text="Why to go there. Null if you stay.")
    hindrance = HindranceOutput(allow_null=True, help_text="Why the query that you are on gives you nothing.")
    wording = serializers.CharField(allow_null=True, help_text="Changes with that query's text, guideline or examples.")


class WorkOutput(PieceOutput):
    state = serializers.CharField(source="first.state", help_text=STATES)
    position = serializers.IntegerField(allow_null=True, help_text="From 1. A closed query has none.")
    assignees = serializers.ListField(child=serializers.CharField(), help_text="Names. With none, it is everyone's.")
    new_images = serializers.SerializerMethodField(help_text="Those that came since it was closed.")
    fault = serializers.SerializerMethodField(help_text="Why nobody gets its images, if that was not meant.")

    def get_new_images(self, piece: Piece) -> int:
        return new_images(piece)

    def get_fault(self, piece: Piece) -> str | None:
        return fault.words if (fault := fault_of(piece)) else None


class WorkListOutput(serializers.Serializer):
    results = WorkOutput(many=True)
    next = serializers.CharField(allow_null=True, help_text="Always null: the list is whole.")
