from django.urls import path

from workbench.proposals import api, pages

page_routes = [
    path("projects/<str:project>/proposals/", pages.proposals, name="proposals"),
    path("proposals/<int:proposal>/", pages.proposal, name="proposal"),
]

api_routes = [
    path("projects/<str:project>/proposals/", api.Proposals.as_view(), name="proposals"),
    path("projects/<str:project>/proposals/accept/", api.Accept.as_view(), name="accept-proposals"),
    path("projects/<str:project>/proposals/dismiss/", api.Dismiss.as_view(), name="dismiss-proposals"),
    path("proposals/<int:proposal>/", api.OneProposal.as_view(), name="proposal"),
]
