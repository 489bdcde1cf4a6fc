from rest_framework import serializers

from workbench.changemaps.writing import KINDS
from workbench.inputs import Id
from workbench.search.conditions import Number
from workbench.search.serializers import SoughtInput


class ChangeMapInput(SoughtInput):
    query = Id(default=None, help_text="Score by this query's labels and learner, and not by a search.")
    kind = serializers.ChoiceField(list(KINDS), default="geojson")
    threshold = Number(default=None, min_value=0, max_value=1, help_text="0.6 for a search, and 0.5 for a query.")
    most = Id(default=None, help_text="Of GeoJSON's features, the best so many.")
