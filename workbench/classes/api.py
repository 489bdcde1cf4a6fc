from typing import Any, cast

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.annotation.models import Task
from workbench.annotation.serializers import ClaimInput, ClaimOutput, HeldOutput, HistoryInput, ReleaseInput
from workbench.annotation.votes import Ballot
from workbench.classes import serializers
from workbench.classes.decisions import answered_tasks, decide, decisions_on, own_tasks
from workbench.classes.lending import claim_classes, held_in, release_classes
from workbench.classes.members import class_set_for, class_sets_of, classes_ever_of
from workbench.classes.progress import class_progress
from workbench.classes.sets import create_class_set, dissolve
from workbench.inputs import validated
from workbench.paging import ListView, paged_reply
from workbench.projects.access import person_of, project_for
from workbench.projects.models import Role


class ClassSets(ListView):
    @extend_schema(responses=serializers.ClassSetOutput(many=True))
    def get(self, request: Request, project: str) -> Response:
        """The project's class sets. For members."""
        found = project_for(request, project, Role.ANNOTATOR)
        return paged_reply(request, class_sets_of(found), serializers.ClassSetOutput)

    @extend_schema(request=serializers.ClassSetInput, responses={201: serializers.ClassSetOutput})
    def post(self, request: Request, project: str) -> Response:
        """Makes a set of queries that exclude each other. For experts."""
        found = project_for(request, project, Role.EXPERT)
        asked = validated(serializers.ClassSetInput, request.data)
        made = create_class_set(project=found, author=person_of(request), **asked)
        return Response(serializers.ClassSetOutput(made).data, status=201)


class OneClassSet(APIView):
    @extend_schema(responses=serializers.ClassSetOutput)
    def get(self, request: Request, class_set: int) -> Response:
        """A set with its classes and their keys. For members."""
        return Response(serializers.ClassSetOutput(class_set_for(request, class_set, Role.ANNOTATOR)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, class_set: int) -> Response:
        """Dissolves the set. Its queries keep their votes and labels. For experts."""
        dissolve(class_set_for(request, class_set, Role.EXPERT))
        return Response(status=204)


class Claim(APIView):
    @extend_schema(request=ClaimInput, responses=ClaimOutput)
    def post(self, request: Request, class_set: int) -> Response:
        """Lends you the next items for ten minutes, from the classes in turn."""
        found = class_set_for(request, class_set, Role.ANNOTATOR)
        lent = claim_classes(class_set=found, person=person_of(request), **validated(ClaimInput, request.data))
        return Response(ClaimOutput(lent).data)


class Held(APIView):
    @extend_schema(responses=HeldOutput)
    def get(self, request: Request, class_set: int) -> Response:
        """The tasks that you hold and have not decided."""
        tasks = held_in(class_set=class_set_for(request, class_set, Role.ANNOTATOR), person=person_of(request))
        return Response(HeldOutput({"tasks": tasks}).data)


class Release(APIView):
    @extend_schema(request=ReleaseInput, responses={204: None})
    def post(self, request: Request, class_set: int) -> Response:
        """Gives tasks back before their lease ends."""
        found = class_set_for(request, class_set, Role.ANNOTATOR)
        release_classes(class_set=found, person=person_of(request), **validated(ReleaseInput, request.data))
        return Response(status=204)


class Votes(ListView):
    @extend_schema(parameters=[HistoryInput], responses=serializers.DecisionOutput(many=True))
    def get(self, request: Request, class_set: int) -> Response:
        """Your own standing decisions."""
        found, person = class_set_for(request, class_set, Role.ANNOTATOR), person_of(request)
        classes = classes_ever_of(found)

        if only := validated(HistoryInput, request.query_params)["task"]:
            decisions = decisions_on(classes, person, list(own_tasks(found, classes, person, only).values()))
            rows = serializers.DecisionOutput([one for one in decisions if one.verdict], many=True)
            return Response({"results": rows.data, "next": None})

        def output(tasks: list[Task], many: bool) -> serializers.DecisionOutput:
            return serializers.DecisionOutput(decisions_on(classes, person, tasks), many=many)

        return paged_reply(request, answered_tasks(classes, person).select_related("item"), cast(Any, output))

    @extend_schema(request=serializers.DecisionsInput, responses=serializers.DecisionsOutput)
    def post(self, request: Request, class_set: int) -> Response:
        """Stores each decision as a vote in every class, all or none. Sending them again changes nothing."""
        found = class_set_for(request, class_set, Role.ANNOTATOR)
        ballots = [Ballot(**vote) for vote in validated(serializers.DecisionsInput, request.data)["votes"]]

        standing = decide(class_set=found, person=person_of(request), ballots=ballots)
        return Response(serializers.DecisionsOutput({"standing": standing}).data)


class Progress(APIView):
    @extend_schema(responses=serializers.ClassProgressOutput)
    def get(self, request: Request, class_set: int) -> Response:
        """What you have found of each class, against the images that you have seen."""
        found = class_set_for(request, class_set, Role.ANNOTATOR)
        progress = class_progress(class_set=found, person=person_of(request))
        return Response(serializers.ClassProgressOutput(progress).data)
