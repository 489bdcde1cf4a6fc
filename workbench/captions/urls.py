from django.urls import path

from workbench.captions import api, pages

page_routes = [
    path("projects/<str:project>/describe/", pages.describe, name="describe"),
    path("projects/<str:project>/captions/", pages.captions, name="captions"),
    path("projects/<str:project>/captions/plan/", pages.plan, name="caption-plan"),
    path("projects/<str:project>/captions/summary/", pages.summary, name="caption-summary"),
    path("captions/<int:caption>/", pages.caption, name="caption"),
]

api_routes = [
    path("projects/<str:project>/captions/", api.Captions.as_view(), name="captions"),
    path("projects/<str:project>/captions/plan/", api.ProjectPlan.as_view(), name="caption-plan"),
    path("projects/<str:project>/captions/claim/", api.Claim.as_view(), name="claim-captions"),
    path("projects/<str:project>/captions/skip/", api.Skip.as_view(), name="skip-caption"),
    path("projects/<str:project>/captions/summary/", api.Summaries.as_view(), name="caption-summary"),
    path("items/<int:item>/captions/", api.Write.as_view(), name="write-caption"),
    path("captions/<int:caption>/", api.OneCaption.as_view(), name="caption"),
    path("captions/<int:caption>/revisions/", api.Revise.as_view(), name="revise-caption"),
]
