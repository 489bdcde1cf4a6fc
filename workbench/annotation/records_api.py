"""People's records, and setting their votes aside, for the API and the pages."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.annotation.models import Voter
from workbench.annotation.records import Standing, records_of
from workbench.annotation.setting_aside import set_aside
from workbench.inputs import validated
from workbench.projects.access import project_for
from workbench.projects.models import Person, Project, Role


class SetAsideInput(serializers.Serializer):
    is_set_aside = serializers.BooleanField()


class SetAsideOutput(SetAsideInput):
    labels_follow = serializers.BooleanField(help_text="False while a job is still counting their votes again.")


class AccuracyOutput(serializers.Serializer):
    value = serializers.FloatField()
    low = serializers.FloatField()
    high = serializers.FloatField()


class RecordOutput(serializers.Serializer):
    id = serializers.IntegerField(source="person.id")
    name = serializers.CharField(source="person.name")
    standing = serializers.ChoiceField(Standing.values)
    compared = serializers.IntegerField(help_text="The votes that could be held against something.")
    accuracy = AccuracyOutput(allow_null=True, help_text="With a 95% interval.")
    on_matches = serializers.FloatField(allow_null=True)
    on_others = serializers.FloatField(allow_null=True)
    is_set_aside = serializers.BooleanField()


class RecordsOutput(serializers.Serializer):
    results = RecordOutput(many=True)
    next = serializers.CharField(allow_null=True)


class Annotators(APIView):
    @extend_schema(responses=RecordsOutput)
    def get(self, request: Request, project: str) -> Response:
        """Everyone who has been given work, and how well they do. For experts."""
        records = records_of(project_for(request, project, Role.EXPERT))
        return Response(RecordsOutput({"results": records, "next": None}).data)


class OneAnnotator(APIView):
    @extend_schema(request=SetAsideInput, responses=SetAsideOutput)
    def patch(self, request: Request, project: str, person: int) -> Response:
        """Sets all of this person's votes aside, or lets them count again. For admins."""
        found = project_for(request, project, Role.ADMIN)
        annotator, asked = _annotator(found, person), validated(SetAsideInput, request.data)
        return Response({**asked, "labels_follow": set_aside(project=found, person=annotator, **asked)})


@require_POST
def set_aside_page(request: HttpRequest, project: str, person: int) -> HttpResponse:
    found = project_for(request, project, Role.ADMIN)
    if set_aside(project=found, person=_annotator(found, person), **validated(SetAsideInput, request.POST)):
        messages.success(request, _("The labels have followed."))
    else:
        messages.success(request, _("The labels are following. With this many votes it takes a minute."))
    return redirect("dashboard", found.name)


def _annotator(project: Project, person: int) -> Person:
    """Also someone who has been removed from the project."""
    return get_object_or_404(Person, id=person, id__in=Voter.objects.filter(query__project=project).values("person"))
