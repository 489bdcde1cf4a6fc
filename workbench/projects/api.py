from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.inputs import validated
from workbench.paging import ListView, paged_reply
from workbench.projects.access import person_of, project_for, projects_of, require_owner
from workbench.projects.changes import changes_for
from workbench.projects.credentials import make_token, token_with, tokens_of
from workbench.projects.languages import choose_language
from workbench.projects.members import invite, member_for, remove_member, reset_password, set_role
from workbench.projects.models import Role
from workbench.projects.projects import create_project
from workbench.projects.serializers import (
    ChangeOutput,
    InvitationOutput,
    LanguageInput,
    LinkOutput,
    MemberInput,
    MemberOutput,
    NewTokenOutput,
    PersonOutput,
    ProjectInput,
    ProjectOutput,
    RoleInput,
    TokenInput,
    TokenOutput,
)


class Me(APIView):
    @extend_schema(responses=PersonOutput)
    def get(self, request: Request) -> Response:
        """Who you are."""
        return Response(PersonOutput(person_of(request)).data)

    @extend_schema(request=LanguageInput, responses=PersonOutput)
    def patch(self, request: Request) -> Response:
        """Chooses the language of your pages, and of the sentences in the API's replies to you."""
        choose_language(person_of(request), **validated(LanguageInput, request.data))
        return self.get(request)


class Projects(ListView):
    @extend_schema(responses=ProjectOutput(many=True))
    def get(self, request: Request) -> Response:
        """Your projects."""
        return paged_reply(request, projects_of(person_of(request)), ProjectOutput)

    @extend_schema(request=ProjectInput, responses={201: ProjectOutput})
    def post(self, request: Request) -> Response:
        """Makes an empty project. For the site's owner."""
        require_owner(request)
        project = create_project(**validated(ProjectInput, request.data))
        return Response(ProjectOutput(project).data, status=201)


class Members(ListView):
    @extend_schema(responses=MemberOutput(many=True))
    def get(self, request: Request, project: str) -> Response:
        """The project's members. For admins."""
        members = project_for(request, project, Role.ADMIN).members.select_related("person")
        return paged_reply(request, members, MemberOutput)

    @extend_schema(request=MemberInput, responses={201: InvitationOutput})
    def post(self, request: Request, project: str) -> Response:
        """Adds a person, or gives a member another role. For admins."""
        found = project_for(request, project, Role.ADMIN)
        member, link = invite(project=found, **validated(MemberInput, request.data))
        return Response({**MemberOutput(member).data, "link": link}, status=201)


class OneMember(APIView):
    @extend_schema(request=RoleInput, responses=MemberOutput)
    def patch(self, request: Request, member: int) -> Response:
        """Changes a member's role. For admins."""
        found = member_for(request, member)
        set_role(found, **validated(RoleInput, request.data))
        return Response(MemberOutput(found).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, member: int) -> Response:
        """Takes someone out of the project. Their votes stay. For admins."""
        remove_member(member_for(request, member))
        return Response(status=204)


class Reset(APIView):
    @extend_schema(request=None, responses=LinkOutput)
    def post(self, request: Request, member: int) -> Response:
        """Ends a member's password, sessions and tokens, and gives a sign-in link. For admins."""
        return Response({"link": reset_password(member_for(request, member), admin=person_of(request))})


class Tokens(ListView):
    @extend_schema(responses=TokenOutput(many=True))
    def get(self, request: Request) -> Response:
        """Your API tokens."""
        return paged_reply(request, tokens_of(person_of(request)), TokenOutput)

    @extend_schema(request=TokenInput, responses={201: NewTokenOutput})
    def post(self, request: Request) -> Response:
        """Makes a token that may do all that you may."""
        secret = make_token(person_of(request), **validated(TokenInput, request.data))
        return Response({**TokenOutput(token_with(secret)).data, "token": secret}, status=201)


class OneToken(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, token: int) -> Response:
        """Revokes one of your tokens."""
        get_object_or_404(tokens_of(person_of(request)), id=token).delete()
        return Response(status=204)


class Changes(ListView):
    @extend_schema(responses=ChangeOutput(many=True))
    def get(self, request: Request, project: str) -> Response:
        """Who changed what, the oldest first. For admins."""
        changes = changes_for(person_of(request), project_for(request, project, Role.ADMIN))
        return paged_reply(request, changes, ChangeOutput)
