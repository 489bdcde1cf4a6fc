from rest_framework import serializers

from workbench.annotation.models import Query
from workbench.assigning.hindrances import Cause, fault_of
from workbench.assigning.pieces import Piece
from workbench.assigning.reopening import new_images

MAX_ASSIGNEES = 1000


class ControlInput(serializers.Serializer):
    state = serializers.ChoiceField(Query.State.values, required=False)
    assignees = serializers.ListField(
        child=serializers.CharField(max_length=80),
        required=False,
        max_length=MAX_ASSIGNEES,
        help_text="People's names. With none, it is everyone's.",
    )
    position = serializers.IntegerField(required=False, min_value=1, help_text="In the project's order, from 1.")


class HindranceOutput(serializers.Serializer):
    cause = serializers.ChoiceField(Cause.values)
    words = serializers.CharField()


class PieceOutput(serializers.Serializer):
    query = serializers.IntegerField(source="first.id")
    queries = serializers.ListField(source="ids", child=serializers.IntegerField(), help_text="All of a class set's.")
    class_set = serializers.IntegerField(source="first.class_set_id", allow_null=True)
    title = serializers.CharField(help_text="The query's text, or the class set's name.")
    page = serializers.CharField(help_text="The address at which it is labelled.")


class WorkOutput(PieceOutput):
    state = serializers.ChoiceField(Query.State.values, source="first.state")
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
