from typing import Any

from django.utils.translation import gettext
from rest_framework import serializers

from retrieval.fusion import DEFAULT_MODULE, MODULES
from retrieval.training.examples import Recipe
from workbench.jobs.api import JobOutput
from workbench.projects.projects import encoder_name
from workbench.versions.models import Version

BACKBONES = ("image_backbone", "text_backbone")


class TrainingInput(serializers.Serializer):
    method = serializers.ChoiceField(MODULES, default=DEFAULT_MODULE, help_text="The fusion module.")
    epochs = serializers.IntegerField(default=Recipe.epochs, min_value=1, max_value=1000)
    seeds = serializers.IntegerField(required=False, min_value=1, max_value=10, help_text="3, or 1 with tuning.")
    grid = serializers.IntegerField(default=None, min_value=1, max_value=16, help_text="Cells across a chip.")
    tuning_epochs = serializers.IntegerField(default=0, min_value=0, max_value=100, help_text="Of the second phase.")
    image_backbone = serializers.CharField(default="", max_length=1000, help_text="A hub name or a folder.")
    text_backbone = serializers.CharField(default="", max_length=1000, help_text="A hub name or a folder.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        attrs.setdefault("seeds", 1 if attrs["tuning_epochs"] else Recipe.seeds)
        if attrs["tuning_epochs"] and attrs["seeds"] > 1:
            raise serializers.ValidationError(
                gettext("Tuning takes one seed, since each would need its own backbones.")
            )
        return attrs | {name: encoder_name(attrs[name]) for name in BACKBONES if attrs[name]}


class ChoiceInput(serializers.Serializer):
    number = serializers.IntegerField(min_value=0, max_value=2**31 - 1, help_text="0 is the untrained search.")


class VersionOutput(serializers.ModelSerializer):
    class Meta:
        model = Version
        fields = ["number", "created", "method", "options", "data", "figures", "seed", "in_use"]


class EvaluationOutput(serializers.Serializer):
    figures = serializers.JSONField(allow_null=True, help_text="The latest, as `evaluate --json` prints them.")
    job = JobOutput(allow_null=True)
