from rest_framework import serializers

from retrieval.scales import SCALES
from workbench.jobs.api import JobOutput


class ScalesInput(serializers.Serializer):
    on = serializers.ListField(child=serializers.ChoiceField(list(SCALES)), max_length=16, help_text="Others go off.")


class CostOutput(serializers.Serializer):
    name = serializers.CharField(source="scale_set.name")
    on = serializers.BooleanField(source="scale_set.is_on")
    chips = serializers.IntegerField(help_text="That the scale applies to.")
    chips_left = serializers.IntegerField()
    vectors = serializers.IntegerField(help_text="Still to encode.")
    disk_bytes = serializers.IntegerField(help_text="Still to write. The server's memory grows about as much.")
    seconds = serializers.IntegerField(help_text="Still to take, on the server's machine.")


class ScalesJobOutput(serializers.Serializer):
    job = JobOutput(allow_null=True)


class ScalesOutput(ScalesJobOutput):
    scales = CostOutput(many=True)
