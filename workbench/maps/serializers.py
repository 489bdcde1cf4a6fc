from rest_framework import serializers

from workbench.catalog.serializers import ImageInput
from workbench.inputs import Id
from workbench.maps.colours import Colours


class TileInput(serializers.Serializer):
    start = serializers.DateField(default=None, allow_null=True, help_text="Only scenes from this day on.")
    end = serializers.DateField(default=None, allow_null=True, help_text="Only scenes up to and on this day.")


class BaseMapInput(serializers.Serializer):
    url = serializers.CharField(allow_blank=True, max_length=2000, help_text="With {z}, {x} and {y}. Empty for none.")
    attribution = serializers.CharField(default="", allow_blank=True, max_length=500, help_text="Plain text.")


class LookInput(ImageInput):
    colours = serializers.ChoiceField([colours.value for colours in Colours], default=Colours.TRUE)
    around = serializers.BooleanField(default=False, help_text="Three chips across, with this one outlined.")
    scene = Id(default=None, help_text="One of the item's other dates.")


class DateOutput(serializers.Serializer):
    scene = serializers.IntegerField()
    day = serializers.DateField(allow_null=True)
    name = serializers.CharField(help_text="Of the scene's file.")
    is_own = serializers.BooleanField()


class DatesOutput(serializers.Serializer):
    dates = DateOutput(many=True, help_text="The earliest first, and its own among them.")


class OfferOutput(serializers.Serializer):
    infrared = serializers.BooleanField()
    surroundings = serializers.BooleanField()
    dates = serializers.BooleanField()
