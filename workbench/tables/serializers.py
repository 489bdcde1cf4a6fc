from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from retrieval.tables.columns import TYPES
from retrieval.tables.dates import ORDERS
from retrieval.tables.geometries import named_crs
from retrieval.tables.numbers import MARKS
from retrieval.tables.roles import KINDS, ROLES
from workbench.inputs import Id
from workbench.tables.models import Table
from workbench.tables.unmatched import unmatched_in


class ColumnInput(serializers.Serializer):
    role = serializers.ChoiceField(ROLES, required=False)
    type = serializers.ChoiceField(TYPES, required=False, help_text="Of a value. The other roles have their own.")


class ReadingInput(serializers.Serializer):
    kind = serializers.ChoiceField(KINDS, required=False, help_text="Suggested if it is left out.")
    sheet = serializers.CharField(required=False, trim_whitespace=False, max_length=1000, help_text="Or layer.")
    dates = serializers.ChoiceField(ORDERS, required=False, help_text="Settles 01/02/2024.")
    decimal = serializers.ChoiceField(MARKS, required=False, help_text="Settles 1.234 and 1,234.")
    crs = serializers.CharField(required=False, allow_blank=True, max_length=100, help_text="Such as EPSG:32650.")

    def validate_crs(self, name: str) -> str:
        return f"EPSG:{named_crs(name).to_epsg()}" if name else ""


class ChoicesInput(ReadingInput):
    columns = serializers.DictField(child=ColumnInput(), required=False, help_text="By name.")


class ChangeInput(ChoicesInput):
    in_use = serializers.BooleanField(default=False, help_text="True puts a draft to use. Removing a table ends that.")


class TableInput(ReadingInput):
    files = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True, max_length=255),
        min_length=1,
        help_text="One, or a Shapefile's.",
    )
    replaces = Id(required=False, help_text="The table that goes once this one is put to use.")
    in_use = serializers.BooleanField(
        default=False, help_text="True puts it to use, or else refuses it and stores nothing."
    )


class ColumnOutput(serializers.Serializer):
    name = serializers.CharField()
    role = serializers.ChoiceField(ROLES)
    type = serializers.ChoiceField(TYPES)


class RowOutput(serializers.Serializer):
    line = serializers.IntegerField()
    cells = serializers.ListField(help_text="As they were understood, in the order of the columns.")
    place = serializers.CharField()


class AnswerOutput(serializers.Serializer):
    way = serializers.CharField()
    meaning = serializers.CharField()


class QuestionOutput(serializers.Serializer):
    field = serializers.CharField(help_text="Set it to the `way` of one of the answers.")
    text = serializers.CharField()
    answers = AnswerOutput(many=True)
    is_open = serializers.BooleanField()


class MissOutput(serializers.Serializer):
    line = serializers.IntegerField()
    name = serializers.CharField()
    cause = serializers.CharField()


class UnmatchedOutput(serializers.Serializer):
    count = serializers.IntegerField()
    first = MissOutput(many=True)


class PreviewOutput(serializers.Serializer):
    kind = serializers.ChoiceField(KINDS)
    sheet = serializers.CharField()
    sheets = serializers.ListField(child=serializers.CharField())
    rows = serializers.IntegerField()
    polygons = serializers.IntegerField()
    is_ready = serializers.BooleanField(help_text="It has no problem and no open question.")
    problem = serializers.CharField()
    questions = QuestionOutput(many=True)
    notes = serializers.ListField(child=serializers.CharField(), help_text="What was passed over or left empty.")
    columns = ColumnOutput(many=True)
    first_rows = RowOutput(many=True)
    unmatched = UnmatchedOutput(allow_null=True, help_text="The rows that meet no image, once the table is ready.")


class TableOutput(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    kind = serializers.ChoiceField(KINDS)
    in_use = serializers.BooleanField()
    cuts_chips = serializers.BooleanField()
    created = serializers.DateTimeField()


class PreviewedTableOutput(TableOutput):
    choices = ChoicesInput()
    preview = serializers.SerializerMethodField()

    @extend_schema_field(PreviewOutput)
    def get_preview(self, table: Table) -> Any:
        return PreviewOutput({**table.shown_preview, "unmatched": unmatched_in(table)}).data
