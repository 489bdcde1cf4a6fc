from rest_framework import serializers

from workbench.jobs.api import JobOutput
from workbench.projects.serializers import ProjectInput


class FolderInput(serializers.Serializer):
    path = serializers.CharField(max_length=4000, help_text="A folder, zip or STAC file on the server.")


class NewProjectInput(ProjectInput, FolderInput):
    pass


class UploadInput(serializers.Serializer):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), min_length=1)


class UploadOutput(serializers.Serializer):
    jobs = JobOutput(many=True, help_text="Empty if no file was an image, a zip or a STAC file.")


class ImageInput(serializers.Serializer):
    full = serializers.BooleanField(default=False, help_text="At the size for zooming in.")
    side = serializers.ChoiceField(["before", "after"], default="", help_text="Only this one of a pair's images.")


class ItemOutput(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    sha256 = serializers.CharField(source="chip.scene.sha256")
    width = serializers.IntegerField(source="chip.width")
    height = serializers.IntegerField(source="chip.height")
    x = serializers.IntegerField(source="chip.x")
    y = serializers.IntegerField(source="chip.y")
    field = serializers.CharField(source="chip.field", help_text="The id of the field that is outlined, or empty.")
    properties = serializers.DictField(source="chip.scene.properties", help_text="What its catalog says of the scene.")
    footprint = serializers.JSONField(source="chip.footprint", allow_null=True, help_text="GeoJSON.")
    taken = serializers.DateTimeField(source="chip.scene.taken", allow_null=True)
    image = serializers.CharField(source="image_url")
    retired = serializers.BooleanField()


class SkippedOutput(serializers.Serializer):
    archive = serializers.CharField(source="archive.location.name")
    path = serializers.CharField()
    problem = serializers.CharField()
