from typing import Any

from rest_framework import serializers

from retrieval.captioning.lessons import CAPTIONER
from retrieval.fusion import MODULES
from retrieval.learning.lessons import LOSSES, METHODS
from workbench.jobs.api import JobOutput
from workbench.projects.projects import encoder_name
from workbench.versions.models import Version

BACKBONES = ("image_backbone", "text_backbone", "base")


class Number(serializers.IntegerField):
    def __init__(self, least: int, most: int, help_text: str) -> None:
        super().__init__(required=False, min_value=least, max_value=most, help_text=help_text)


class Switch(serializers.BooleanField):
    default_empty_html = serializers.empty  # A form that leaves it out says nothing of it.

    def __init__(self, help_text: str) -> None:
        super().__init__(required=False, help_text=help_text)


class TrainingInput(serializers.Serializer):
    """What is left out follows from the project and the method."""

    method = serializers.ChoiceField(
        [*METHODS, *MODULES, CAPTIONER], required=False, help_text="Pairs take a fusion module."
    )
    epochs = Number(1, 1000, "Passes over the training split.")
    seeds = Number(1, 10, "The best on validation is used.")
    loss = serializers.ChoiceField(LOSSES, required=False, help_text="InfoNCE, or triplets with this margin.")
    texts = Number(1, 10**6, "How many texts the encoder reads. The rest are learned by their words.")
    uncertainty = Switch("Learn to turn down texts that do not fit their image.")
    alignment = Switch("Let labels from one sensor serve the others.")
    distillation = Switch("For experts and LoRA: pull the towers' inner blocks together.")
    cross_modal = Switch("For experts: let the routers see the other side, so that search can re-rank.")
    grid = Number(1, 16, "For pairs: cells across a chip.")
    tuning_epochs = Number(0, 100, "For pairs: then tune the backbones too. Slow without a GPU.")
    image_backbone = serializers.CharField(
        required=False, max_length=1000, help_text="For pairs: a hub name or folder."
    )
    text_backbone = serializers.CharField(required=False, max_length=1000, help_text="Likewise.")
    base = serializers.CharField(required=False, max_length=1000, help_text="For a captioner: the model to tune.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        return attrs | {name: encoder_name(attrs[name]) for name in BACKBONES if name in attrs}


class ChoiceInput(serializers.Serializer):
    number = serializers.IntegerField(min_value=0, max_value=2**31 - 1, help_text="0 is the untrained search.")


class EvaluationInput(serializers.Serializer):
    number = Number(0, 2**31 - 1, "By default the model in use. 0 is the untrained search.")


class HabitInput(serializers.Serializer):
    by_itself = serializers.BooleanField(help_text="Whether it trains whenever enough is new.")


class TextsInput(serializers.Serializer):
    top = serializers.IntegerField(default=10, min_value=1, max_value=1000)


class VersionOutput(serializers.ModelSerializer):
    class Meta:
        model = Version
        fields = ["number", "created", "method", "options", "data", "figures", "seed", "in_use", "curve"]


class TrainingOutput(HabitInput):
    new = serializers.IntegerField(help_text="Labels and captions since the last training, or 0 if they are too few.")
    job = JobOutput(allow_null=True)
    unfinished = VersionOutput(allow_null=True, help_text="With its loss `curve` so far.")


class DurationOutput(serializers.Serializer):
    seconds = serializers.IntegerField()


class EvaluationOutput(serializers.Serializer):
    figures = serializers.JSONField(allow_null=True, help_text="The latest, as `evaluate --json` prints them.")
    job = JobOutput(allow_null=True)


class SuggestionOutput(serializers.Serializer):
    text = serializers.CharField()
    score = serializers.FloatField(help_text="Higher is better.")
    query = serializers.IntegerField(allow_null=True, help_text="Its query's id. A caption has none.")


class SuggestionsOutput(serializers.Serializer):
    results = SuggestionOutput(many=True)
    unread = serializers.IntegerField(help_text="Texts that are left out until `POST projects/{project}/texts/`.")
