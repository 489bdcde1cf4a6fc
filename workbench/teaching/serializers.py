from rest_framework import serializers

from workbench.annotation.serializers import LabelOutput


class ListedLabelOutput(LabelOutput):
    name = serializers.CharField()
