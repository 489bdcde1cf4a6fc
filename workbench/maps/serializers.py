from rest_framework import serializers


class TileInput(serializers.Serializer):
    start = serializers.DateField(default=None, allow_null=True, help_text="Only scenes from this day on.")
    end = serializers.DateField(default=None, allow_null=True, help_text="Only scenes up to and on this day.")


class BaseMapInput(serializers.Serializer):
    url = serializers.CharField(allow_blank=True, max_length=2000, help_text="With {z}, {x} and {y}. Empty for none.")
    attribution = serializers.CharField(default="", allow_blank=True, max_length=500, help_text="Plain text.")
