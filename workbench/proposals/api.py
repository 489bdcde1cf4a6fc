from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from workbench.inputs import validated
from workbench.projects.access import person_of, project_for
from workbench.projects.models import Role
from workbench.proposals.deciding import accept, dismiss, edit
from workbench.proposals.proposing import Proposed, proposal_for, proposals_of
from workbench.proposals.serializers import ChosenInput, EditInput, ProposalOutput, ProposalsOutput


class Proposals(APIView):
    @extend_schema(responses=ProposalsOutput)
    def get(self, request: Request, project: str) -> Response:
        """One proposed query for each thing that the reports say was seen. For experts."""
        return _listed(proposals_of(project_for(request, project, Role.EXPERT).id))


class Accept(APIView):
    @extend_schema(request=ChosenInput, responses=ProposalsOutput)
    def post(self, request: Request, project: str) -> Response:
        """Makes a query of each, or gives its query the sentences that came or changed since. For experts."""
        found = project_for(request, project, Role.EXPERT)
        return _listed(accept(found, person_of(request), validated(ChosenInput, request.data)["proposals"]))


class Dismiss(APIView):
    @extend_schema(request=ChosenInput, responses=ProposalsOutput)
    def post(self, request: Request, project: str) -> Response:
        """Sets proposals aside. They can still be accepted. For experts."""
        found = project_for(request, project, Role.EXPERT)
        return _listed(dismiss(found, validated(ChosenInput, request.data)["proposals"]))


class OneProposal(APIView):
    @extend_schema(responses=ProposalOutput)
    def get(self, request: Request, proposal: int) -> Response:
        """A proposal, with its sentences. For experts."""
        return Response(ProposalOutput(proposal_for(request, proposal)).data)

    @extend_schema(request=EditInput, responses=ProposalOutput)
    def patch(self, request: Request, proposal: int) -> Response:
        """Edits a proposal's text, or the dates, zones and attributes of its sentences. For experts."""
        edit(proposal_for(request, proposal), **validated(EditInput, request.data))
        return self.get(request, proposal)


def _listed(proposals: list[Proposed]) -> Response:
    return Response(ProposalsOutput({"proposals": proposals}).data)
