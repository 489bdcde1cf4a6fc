from typing import Any

from django.utils.translation import gettext
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from retrieval.tables.dates import ORDERS
from retrieval.tables.numbers import MARKS
from retrieval.wording import unpacked
from workbench.imports.models import Import
from workbench.imports.readers.readings import LONGEST_TOPIC, Options
from workbench.inputs import validated
from workbench.jobs.api import JobOutput


def _text(help_text: str) -> serializers.CharField:
    return serializers.CharField(default="", allow_blank=True, max_length=LONGEST_TOPIC, help_text=help_text)


class OptionsInput(serializers.Serializer):
    dry_run = serializers.BooleanField(default=False, help_text="Says what would happen, and changes nothing.")
    query = _text("What was sought, where the answers are yes and no.")
    yes = serializers.ListField(
        child=serializers.CharField(max_length=LONGEST_TOPIC, allow_blank=True),
        default=list,
        max_length=100,
        help_text="The answers that mean a match. The others then mean none.",
    )
    column = _text("The column, or Label Studio's control, that has the labels.")
    date = serializers.DateField(default=None, allow_null=True, help_text="Of points and polygons that have none.")
    days = serializers.IntegerField(
        default=Options.days, min_value=0, max_value=36_500, help_text="How far off imagery may be."
    )
    sheet = _text("The sheet or layer.")
    dates = serializers.ChoiceField(ORDERS, default="", allow_blank=True)
    decimal = serializers.ChoiceField(MARKS, default="", allow_blank=True)
    crs = _text("The projection of the coordinates, such as EPSG:32650.")

    def validate_yes(self, words: list[str]) -> list[str]:
        return list(filter(None, words))


def options_in(data: Any) -> tuple[Options, bool]:
    """With whether it is a dry run."""
    asked = validated(OptionsInput, data)
    dry_run = asked.pop("dry_run")
    return Options(day=asked.pop("date"), **asked), dry_run


class ImportInput(OptionsInput):
    file = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True, max_length=255),
        default=list,
        max_length=10,
        help_text="One, or a Shapefile's.",
    )
    folders = serializers.BooleanField(
        default=False, help_text="With no file: the folders of the project's own images."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs.pop("folders") == bool(attrs["file"]):
            raise serializers.ValidationError(gettext("Give a file, or ask for the project’s own folders."))
        return attrs


class ImportOutput(serializers.ModelSerializer):
    job = JobOutput()
    report = serializers.SerializerMethodField(help_text="Null until the job is done. docs/imports.md has its keys.")

    class Meta:
        model = Import
        fields = ["id", "files", "options", "created", "job", "report"]

    @extend_schema_field(serializers.JSONField(allow_null=True))
    def get_report(self, one: Import) -> Any:
        return unpacked(one.report, gettext)
