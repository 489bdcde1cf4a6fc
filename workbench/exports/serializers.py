import re
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext
from rest_framework import serializers

from labeling.consensus import Source
from labeling.formats import FORMATS, Format, Kind
from labeling.formats.samples import Imagery
from retrieval.training.splits import USUAL_SCHEME
from retrieval.wording import _
from workbench.errors import Refusal
from workbench.exports.choices import NO_SPLITS, Choices, Selection
from workbench.exports.models import Export
from workbench.inputs import Id, validated
from workbench.jobs.api import JobOutput
from workbench.projects.models import Project

PURPOSES = {"gis": "geopackage", "spreadsheet": "csv", "classifier": "imagefolder", "image_text": "webdataset"}
PEOPLE = [Source.ANNOTATOR.value, Source.CONSENSUS.value, Source.EXPERT.value]
SHARES = re.compile(r"(\d{1,3})\D{1,3}(\d{1,2})\D{1,3}(\d{1,2})", re.ASCII)
MAX_LICENCE = 2000
USUAL = "By default, as suits the format."


class ExportInput(serializers.Serializer):
    purpose = serializers.ChoiceField(list(PURPOSES), default="", allow_blank=True, help_text="Chooses the format.")
    format = serializers.ChoiceField(list(FORMATS), default="", allow_blank=True, help_text="jsonl, with no purpose.")
    queries = serializers.ListField(child=Id(), default=list, max_length=5000, help_text="By default, all.")
    class_sets = serializers.ListField(child=Id(), default=list, max_length=1000, help_text="Adds their queries.")
    sources = serializers.ListField(
        child=serializers.ChoiceField([source.value for source in Source], allow_blank=True),
        default=PEOPLE,
        max_length=10,
        help_text="By default, all but the model.",
    )
    model_labels = serializers.BooleanField(default=False, help_text="Adds the model's labels, brought up to date.")
    least_confidence = serializers.FloatField(default=0, min_value=0, max_value=1)
    rejected = serializers.BooleanField(default=None, allow_null=True, help_text=f"With the rejected ones. {USUAL}")
    disputed = serializers.BooleanField(default=False, help_text="With the labels that wait for an expert.")
    captions = serializers.BooleanField(default=None, allow_null=True, help_text=USUAL)
    model_captions = serializers.BooleanField(default=False, help_text="With models' that nobody has reviewed.")
    images = serializers.ChoiceField([one.value for one in Imagery], default="", allow_blank=True, help_text=USUAL)
    splits = serializers.CharField(default="", allow_blank=True, help_text=f"Such as 80/10/10, or none. {USUAL}")
    seed = serializers.IntegerField(default=0, min_value=0, max_value=2**31 - 1)
    vectors = serializers.BooleanField(default=False)
    votes = serializers.BooleanField(default=False, help_text="Every vote and ruling.")
    real_names = serializers.BooleanField(default=False, help_text="In place of pseudonyms.")
    licence = serializers.CharField(
        required=False, allow_blank=True, max_length=MAX_LICENCE, help_text="The imagery's. By default, as last time."
    )

    def validate_least_confidence(self, least: float) -> float:
        return least if least > 0 else 0  # and not NaN

    def validate_splits(self, text: str) -> str:
        if text.lower() in ("", NO_SPLITS):
            return text.lower()

        shares = [int(share) for share in found.groups()] if (found := SHARES.fullmatch(text)) else []
        if sum(shares) != 100 or not shares[0]:
            raise serializers.ValidationError(
                gettext("Give three percentages that make 100, such as 80/10/10, or none.")
            )
        return NO_SPLITS if shares[0] == 100 else "/".join(map(str, shares))


def selection_in(project: Project, data: Any) -> Selection:
    """What is not chosen is as suits the format."""
    asked = validated(ExportInput, data)
    purpose, sources = asked.pop("purpose"), {*asked["sources"], *[Source.MODEL] * asked.pop("model_labels")}
    for class_set in asked.pop("class_sets"):
        if not (classes := list(project.queries.filter(class_set=class_set).values_list("id", flat=True))):
            raise Refusal(_("This project has no class set %(id)s.", id=class_set))
        asked["queries"] += classes

    name = asked["format"] or PURPOSES.get(purpose, "jsonl")
    if not asked["format"] and project.of_pairs and FORMATS[name].kind == Kind.TEXTS:
        name = "captions"

    format = FORMATS[name]
    usual = {
        "format": name,
        "rejected": format.kind != Kind.TEXTS,
        "captions": format.kind in (Kind.RECORD, Kind.TEXTS),
        "images": format.imagery[0].value,
        "splits": str(USUAL_SCHEME) if format.is_for_training else NO_SPLITS,
    }
    asked |= {field: value for field, value in usual.items() if asked[field] in ("", None)}
    asked |= {"sources": [one.value for one in Source if one in sources], "queries": sorted(set(asked["queries"]))}

    selection = Selection(project, Choices(**{"licence": project.licence, **asked}))
    _check(selection, format)
    return selection


def _check(selection: Selection, format: Format) -> None:
    choices, of_pairs = selection.choices, selection.project.of_pairs
    if choices.queries and (unknown := set(choices.queries) - set(selection.queries.values_list("id", flat=True))):
        raise Refusal(_("This project has no query %(query)s in use.", query=min(unknown)))
    if format.needs_pairs and not of_pairs:
        raise Refusal(
            _("%(format)s is for before/after pairs, and this project has single images.", format=choices.format)
        )
    if choices.rejected and not format.takes_rejected:
        raise Refusal(_("%(format)s has no place for rejections. It takes matches only.", format=choices.format))

    # A trainer that is given paths needs one for each item.
    ways = [way for way in format.imagery if not (way == Imagery.REFERENCE and of_pairs and format.is_for_training)]
    if choices.images not in ways:
        raise Refusal(_("%(format)s takes its images as: %(ways)s.", format=choices.format, ways=", ".join(ways)))


class ExportPreviewOutput(serializers.Serializer):
    items = serializers.IntegerField()
    labels = serializers.IntegerField()
    matches = serializers.IntegerField()
    captions = serializers.IntegerField()
    disputes = serializers.IntegerField(help_text="Open ones that are left out.")


class ExportOutput(serializers.ModelSerializer):
    job = JobOutput()
    download = serializers.SerializerMethodField(help_text="Of a zip. Null until it is whole.")

    class Meta:
        model = Export
        fields = ["id", "format", "choices", "labels", "summary", "sha256", "created", "job", "download"]

    def get_download(self, export: Export) -> str | None:
        return None if export.labels is None else reverse("api:download", args=[export.id])
