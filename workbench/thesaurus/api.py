from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from retrieval.phrases import key_of
from workbench.inputs import validated
from workbench.paging import ListView, paged_reply
from workbench.projects.access import project_for
from workbench.projects.models import Role
from workbench.thesaurus.entries import add_entries, change_entry, entry_for, import_entries, remove_entry
from workbench.thesaurus.serializers import EntryInput, EntryOutput, GlossaryInput, ThesaurusImportOutput


class Entries(ListView):
    @extend_schema(responses=EntryOutput(many=True))
    def get(self, request: Request, project: str) -> Response:
        """The thesaurus. For experts."""
        return paged_reply(request, project_for(request, project, Role.EXPERT).entries.all(), EntryOutput)

    @extend_schema(request=EntryInput, responses={201: EntryOutput})
    def post(self, request: Request, project: str) -> Response:
        """Adds a term, or adds to one that is there. For experts."""
        found = project_for(request, project, Role.EXPERT)
        given = validated(EntryInput, request.data)
        add_entries(found, [given])
        return Response(EntryOutput(found.entries.get(key=key_of(given["term"]))).data, status=201)


class Import(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=GlossaryInput, responses=ThesaurusImportOutput)
    def post(self, request: Request, project: str) -> Response:
        """Adds the terms of a table. For experts."""
        found = project_for(request, project, Role.EXPERT)
        return Response(ThesaurusImportOutput(import_entries(found, **validated(GlossaryInput, request.data))).data)


class OneEntry(APIView):
    @extend_schema(request=EntryInput, responses=EntryOutput)
    def put(self, request: Request, entry: int) -> Response:
        """Replaces an entry. For experts."""
        found = entry_for(request, entry)
        change_entry(found, **validated(EntryInput, request.data))
        return Response(EntryOutput(found).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, entry: int) -> Response:
        """Removes an entry. For experts."""
        remove_entry(entry_for(request, entry))
        return Response(status=204)
