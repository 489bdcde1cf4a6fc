from django.urls import reverse
from rest_framework import serializers

from labeling.formats import FORMATS
from workbench.exports.models import Export
from workbench.jobs.api import JobOutput


class ExportInput(serializers.Serializer):
    format = serializers.ChoiceField(list(FORMATS), default="jsonl")
    model_labels = serializers.BooleanField(default=False, help_text="Adds the model's labels, brought up to date.")


class ExportOutput(serializers.ModelSerializer):
    job = JobOutput()
    download = serializers.SerializerMethodField(help_text="Null until the file is whole.")

    class Meta:
        model = Export
        fields = ["id", "format", "model_labels", "labels", "sha256", "created", "job", "download"]

    def get_download(self, export: Export) -> str | None:
        return None if export.labels is None else reverse("api:download", args=[export.id])
