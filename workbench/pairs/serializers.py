from django.core.files.uploadedfile import UploadedFile
from rest_framework import serializers

from retrieval.change.lists import Row, read_pairs
from retrieval.tables.formats import check_bytes, read_cells


class PairsInput(serializers.Serializer):
    of_pairs = serializers.BooleanField(default=True, help_text="False makes it a project of single images again.")
    table = serializers.FileField(source="rows", required=False, help_text="With the columns `before` and `after`.")

    def validate_table(self, file: UploadedFile) -> list[Row]:
        check_bytes(file.size or 0)
        return read_pairs(read_cells(file.read(), file.name or ""))


class PairsOutput(serializers.Serializer):
    of_pairs = serializers.BooleanField()
    pairs = serializers.IntegerField()
    unmatched_files = serializers.IntegerField()
    table_rows = serializers.IntegerField()
    unmatched_lines = serializers.ListField(child=serializers.IntegerField(), help_text="Of the table.")


class SideOutput(serializers.Serializer):
    name = serializers.CharField()
    date = serializers.CharField(help_text="As much of an ISO date as is known, or empty.")


class PairOutput(serializers.Serializer):
    before = SideOutput()
    after = SideOutput()
