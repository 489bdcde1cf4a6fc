"""How a project's rasters are cut and coloured."""

from typing import Any

import numpy as np
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from retrieval.imagery.pictures import MAX_PIXELS
from retrieval.imagery.tiling import LEAST_SIDE, MOST_SIDE
from workbench.catalog.archives import clouded_chips
from workbench.catalog.models import Cutting, Sensor
from workbench.catalog.redoing import preview, rendering_from, set_cutting, set_rendering
from workbench.downloads import DownloadView
from workbench.inputs import validated
from workbench.paging import ListView, paged_reply
from workbench.projects.access import project_for, require
from workbench.projects.models import Role

MOST_VALUE = 1e18  # pixels are stretched in float32, which must hold this over its inverse


class CuttingInput(serializers.Serializer):
    size = serializers.IntegerField(min_value=1, max_value=10**8)
    unit = serializers.ChoiceField(Cutting.Unit.choices, default=Cutting.Unit.PIXELS)
    most_cloud = serializers.IntegerField(
        required=False, min_value=0, max_value=100, help_text="In percent. A chip with more is left out."
    )
    most_megapixels = serializers.IntegerField(
        required=False, min_value=1, max_value=MAX_PIXELS // 10**6, help_text="A photo with more is cut into chips."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["unit"] == Cutting.Unit.PIXELS and not LEAST_SIDE <= attrs["size"] <= MOST_SIDE:
            raise serializers.ValidationError(
                gettext("A chip has %(least)s to %(most)s pixels a side.") % {"least": LEAST_SIDE, "most": MOST_SIDE}
            )
        return attrs


class CuttingOutput(CuttingInput):
    clouded = serializers.SerializerMethodField(help_text="How many chips are left out for cloud.")

    def get_clouded(self, cutting: Cutting) -> int:
        return clouded_chips(cutting.project)


class RenderingInput(serializers.Serializer):
    bands = serializers.ListField(child=serializers.CharField(), help_text="One for grey, or red, green and blue.")
    low = serializers.ListField(child=serializers.FloatField(), default=list, help_text="Measured if it is left out.")
    high = serializers.ListField(child=serializers.FloatField(), default=list)
    gamma = serializers.FloatField(default=1.0, min_value=0.1, max_value=10, help_text="Only with `low` and `high`.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        bands, low, high = attrs["bands"], attrs["low"], attrs["high"]
        if len(bands) not in (1, 3) or len(low) != len(high) or len(low) not in (0, len(bands)):
            raise serializers.ValidationError(
                gettext("Give one band or three, with a low and a high value for each or none.")
            )
        if not all(abs(value) <= MOST_VALUE for value in low + high):
            raise serializers.ValidationError(
                gettext("The darkest and brightest values lie within ±%(most)s.") % {"most": f"{MOST_VALUE:g}"}
            )
        if (np.abs(np.array(high, np.float32) - np.array(low, np.float32)) < 1 / MOST_VALUE).any():
            raise serializers.ValidationError(gettext("Each band's brightest value must differ from its darkest."))
        return attrs


class PlaceInput(serializers.Serializer):
    place = serializers.FloatField(default=0.5, min_value=0, max_value=1, help_text="Which of the sensor's chips.")


class SensorOutput(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    bands = serializers.ListField(child=serializers.CharField())
    rendering = RenderingInput(source="colours")


class ProjectCutting(APIView):
    @extend_schema(responses=CuttingOutput)
    def get(self, request: Request, project: str) -> Response:
        """How scenes are cut into chips. For admins."""
        return Response(CuttingOutput(Cutting.of(project_for(request, project, Role.ADMIN))).data)

    @extend_schema(request=CuttingInput, responses=CuttingOutput)
    def put(self, request: Request, project: str) -> Response:
        """Cuts the project's rasters again. For admins."""
        found = project_for(request, project, Role.ADMIN)
        return Response(CuttingOutput(set_cutting(project=found, **validated(CuttingInput, request.data))).data)


class Sensors(ListView):
    @extend_schema(responses=SensorOutput(many=True))
    def get(self, request: Request, project: str) -> Response:
        """The kinds of raster in the project, each with its bands and stretch. For admins."""
        return paged_reply(request, project_for(request, project, Role.ADMIN).sensors.all(), SensorOutput)


class OneSensor(APIView):
    @extend_schema(request=RenderingInput, responses=SensorOutput)
    def put(self, request: Request, sensor: int) -> Response:
        """Sets bands and stretch, and encodes the sensor's scenes again. For admins."""
        found = _sensor_for(request, sensor)
        set_rendering(found, rendering_from(found, **validated(RenderingInput, request.data)))
        return Response(SensorOutput(found).data)


class Stretch(APIView):
    @extend_schema(parameters=[RenderingInput], responses=RenderingInput)
    def get(self, request: Request, sensor: int) -> Response:
        """Measures a stretch for these bands, and changes nothing. For admins."""
        found = _sensor_for(request, sensor)
        return Response(RenderingInput(rendering_from(found, **validated(RenderingInput, request.GET))).data)


class Preview(DownloadView):
    @extend_schema(parameters=[PlaceInput, RenderingInput], responses={(200, "image/jpeg"): bytes})
    def get(self, request: Request, sensor: int) -> HttpResponse:
        """A chip in these colours, or in the current ones. For admins."""
        found = _sensor_for(request, sensor)
        is_asked = "bands" in request.GET
        rendering = rendering_from(found, **validated(RenderingInput, request.GET)) if is_asked else found.colours
        return HttpResponse(preview(found, rendering, **validated(PlaceInput, request.GET)), "image/jpeg")


def _sensor_for(request: Request, sensor_id: int) -> Sensor:
    sensor = get_object_or_404(Sensor, id=sensor_id)
    require(request, sensor.project_id, Role.ADMIN)
    return sensor
