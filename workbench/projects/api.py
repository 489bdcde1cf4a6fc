from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from workbench.inputs import validated
from workbench.paging import ListView, paged_reply
from workbench.projects.access import person_of, project_for, projects_of, require_owner
from workbench.projects.members import invite
from workbench.projects.models import Role
from workbench.projects.projects import create_project
from workbench.projects.serializers import InvitationOutput, MemberInput, MemberOutput, ProjectInput, ProjectOutput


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
