from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from workbench.annotation.models import ClassSet, Query
from workbench.annotation.serializers import MAX_CLAIM, MAX_OVERLAP, BallotInput
from workbench.classes.decisions import KEYS, OTHER_VERDICTS
from workbench.classes.members import classes_of
from workbench.classes.sets import MAX_NAME
from workbench.inputs import Id
from workbench.search.serializers import MAX_TEXT

MAX_LISTED = 100  # Fewer, but too many for a set, get a plainer refusal.


class ClassSetInput(serializers.Serializer):
    name = serializers.CharField(default="", allow_blank=True, max_length=MAX_NAME)
    queries = serializers.ListField(child=Id(), default=list, max_length=MAX_LISTED, help_text="Existing queries.")
    texts = serializers.ListField(
        child=serializers.CharField(max_length=MAX_TEXT),
        default=list,
        max_length=MAX_LISTED,
        help_text="A new query is made of each. With `queries`, there are 2 to 50 classes in all.",
    )
    goal = serializers.ChoiceField(Query.Goal.choices, default=Query.Goal.FIND, help_text="Of the new queries.")
    overlap = serializers.IntegerField(
        default=None, allow_null=True, min_value=1, max_value=MAX_OVERLAP, help_text="As for a query."
    )


class ClassOutput(serializers.Serializer):
    key = serializers.CharField(help_text="Its number key, which is the verdict that chooses it.")
    query = serializers.IntegerField(source="query.id")
    text = serializers.CharField(source="query.text")
    guideline = serializers.CharField(source="query.guideline")


class ClassSetOutput(serializers.ModelSerializer):
    classes = serializers.SerializerMethodField(help_text="Empty once the set is dissolved.")

    class Meta:
        model = ClassSet
        fields = ["id", "name", "classes"]

    @extend_schema_field(ClassOutput(many=True))
    def get_classes(self, class_set: ClassSet) -> Any:
        keyed = zip(KEYS, classes_of(class_set), strict=False)
        return ClassOutput([{"key": key, "query": query} for key, query in keyed], many=True).data


class DecisionInput(BallotInput):
    verdict = serializers.ChoiceField([*KEYS, *OTHER_VERDICTS], help_text="A class's key, or `none` of them.")


class DecisionsInput(serializers.Serializer):
    votes = serializers.ListField(child=DecisionInput(), max_length=MAX_CLAIM)


class DecisionOutput(serializers.Serializer):
    task = serializers.IntegerField(source="task.id")
    item = serializers.IntegerField(source="task.item_id")
    name = serializers.CharField(source="task.item.name")
    verdict = serializers.CharField(help_text="Empty if it was withdrawn, or answers only some of the classes.")
    seq = serializers.IntegerField()


class DecisionsOutput(serializers.Serializer):
    standing = DecisionOutput(many=True)


class ClassProgressOutput(serializers.Serializer):
    seen = serializers.IntegerField()
    found = serializers.IntegerField()
    by_class = serializers.ListField(child=serializers.IntegerField(), help_text="In the order of the keys.")
    dry_run = serializers.IntegerField(help_text="How many of your latest items in a row were of no class.")
    suggests_stopping = serializers.BooleanField()
    is_ingesting = serializers.BooleanField()
