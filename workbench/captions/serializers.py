from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from workbench.captions.models import Caption, Plan, ReviewState, Revision
from workbench.captions.revising import ACTIONS, Outcome
from workbench.inputs import Id
from workbench.search.serializers import MAX_TEXT

MAX_CLAIM = 100
LANGUAGE_TAG = "[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8}){0,3}"


class Words(serializers.CharField):
    """One line, since training code reads captions line by line."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(max_length=MAX_TEXT, **kwargs)

    def to_internal_value(self, data: Any) -> str:
        text = " ".join(super().to_internal_value(data).split())
        if not any(character.isalnum() for character in text):
            raise serializers.ValidationError(_("Write a few words first."))
        return text


class SentInput(serializers.Serializer):
    language = serializers.RegexField(
        f"^{LANGUAGE_TAG}$", default="", allow_blank=True, help_text="Such as `fr`. Without it, the script decides."
    )
    key = serializers.CharField(
        default="",
        max_length=64,
        help_text="A request that repeats an earlier one changes nothing. Give a new key to send the same text anew.",
    )


class WritingInput(SentInput):
    text = Words()
    query = Id(default=None, allow_null=True, help_text="The query whose text this corrects.")


class RevisingInput(SentInput):
    action = serializers.ChoiceField(list(ACTIONS))
    base = Id(help_text="The caption's `revision`, as you read it.")
    text = Words(default="", help_text="For an edit.")
    is_changed = serializers.BooleanField(default=None, allow_null=True, help_text="Corrects a model's decision.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if (attrs["action"] == "edit") != bool(attrs["text"]):
            raise serializers.ValidationError(_("An edit needs a text, and no other action takes one."))
        if attrs["action"] != "edit" and attrs["is_changed"] is not None:
            raise serializers.ValidationError(_("Only an edit corrects a decision."))
        return attrs


class CaptionFilterInput(serializers.Serializer):
    show = serializers.ChoiceField(ReviewState.values, default="", allow_blank=True)
    words = serializers.CharField(default="", allow_blank=True, max_length=200, help_text="In the text or the name.")
    author = serializers.CharField(default="", allow_blank=True, max_length=80)
    language = serializers.CharField(default="", allow_blank=True, max_length=35)
    model = serializers.CharField(default="", allow_blank=True, max_length=1000)
    item = Id(default=None)


class CaptionOutput(serializers.ModelSerializer):
    name = serializers.CharField(source="item.name")
    image = serializers.CharField(source="item.image_url")
    author = serializers.CharField(
        source="author.name", allow_null=True, help_text="Of the text that stands, unless imported."
    )

    class Meta:
        model = Caption
        fields = [
            "id",
            "item",
            "name",
            "image",
            "text",
            "language",
            "author",
            "source",
            "model",
            "is_changed",
            "review_state",
            "revision",
            "query",
        ]


class RevisionOutput(serializers.ModelSerializer):
    kind = serializers.CharField(help_text=f"One of {', '.join(Revision.Kind.values)}.")
    author = serializers.CharField(source="author.name", allow_null=True)

    class Meta:
        model = Revision
        fields = ["number", "base", "kind", "text", "language", "is_changed", "author", "created"]


class CaptionHistoryOutput(CaptionOutput):
    revisions = RevisionOutput(many=True)

    class Meta(CaptionOutput.Meta):
        fields = [*CaptionOutput.Meta.fields, "revisions"]


class SavedCaptionOutput(serializers.Serializer):
    outcome = serializers.ChoiceField(
        [outcome.value for outcome in Outcome],
        help_text="`clashed`: your text is kept beside one that came first. `outdated`: it had changed meanwhile.",
    )
    caption = CaptionOutput()


class CaptionClaimInput(serializers.Serializer):
    count = serializers.IntegerField(default=6, min_value=1, max_value=MAX_CLAIM)


class ToReviewOutput(serializers.ModelSerializer):
    alternatives = serializers.SerializerMethodField(help_text="Texts that were written at the same time.")

    class Meta:
        model = Caption
        fields = ["id", "text", "language", "model", "is_changed", "revision", "alternatives"]

    def get_alternatives(self, caption: Caption) -> list[str]:
        return [revision.text for revision in caption.alternatives]


class LoanOutput(serializers.Serializer):
    item = serializers.IntegerField(source="item_id")
    name = serializers.CharField(source="item.name")
    image = serializers.CharField(source="item.image_url")
    caption = ToReviewOutput(allow_null=True, help_text="Null for an item to describe.")


class LoansOutput(serializers.Serializer):
    tasks = LoanOutput(many=True)


class SkipInput(serializers.Serializer):
    item = Id()
    caption = Id(default=None, allow_null=True)


class PlanInput(serializers.Serializer):
    scope = serializers.ChoiceField(Plan.Scope.values)
    query = Id(default=None, allow_null=True, help_text="For the scope `matches`.")
    guideline = serializers.CharField(default="", allow_blank=True, max_length=20_000)


class PlanOutput(serializers.Serializer):
    scope = serializers.CharField(source="plan.scope")
    query = serializers.IntegerField(source="plan.query_id", allow_null=True)
    guideline = serializers.CharField(source="plan.guideline")
    left = serializers.IntegerField(help_text="Items that are still to be described.")
    waiting = serializers.IntegerField()
    accepted = serializers.IntegerField()
    rejected = serializers.IntegerField()


class SummaryOutput(serializers.Serializer):
    model = serializers.CharField(help_text="Empty for people's captions.")
    items = serializers.IntegerField()
    captions = serializers.IntegerField()
    unreviewed = serializers.IntegerField()
    rejected = serializers.IntegerField()
    changed = serializers.FloatField(allow_null=True, help_text="The percentage of the pairs.")
    captions_an_item = serializers.FloatField()
    words = serializers.FloatField(help_text="In a caption.")
    events = serializers.JSONField(help_text="The commonest, each with the percentage of the items that have it.")
