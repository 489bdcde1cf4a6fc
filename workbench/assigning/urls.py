from django.urls import path

from workbench.assigning import api, pages

page_routes = [
    path("projects/<str:project>/label/", pages.queries, name="queries"),
    path("queries/<int:query>/overview/", pages.overview, name="overview"),
    path("queries/<int:query>/controls/", pages.controls, name="query-controls"),
    path("queries/<int:query>/meaning/", pages.meaning, name="meaning"),
    path("queries/<int:query>/guideline/", pages.meaning, {"then": "label"}, name="guideline"),
    path("projects/<str:project>/label/start/", pages.start, name="start"),
]

api_routes = [
    path("projects/<str:project>/work/", api.WorkList.as_view(), name="work-list"),
    path("queries/<int:query>/work/", api.Work.as_view(), name="work"),
    path("queries/<int:query>/dismiss-new-images/", api.DismissNewImages.as_view(), name="dismiss-new-images"),
    path("queries/<int:query>/meaning/", api.Meaning.as_view(), name="meaning"),
    path("projects/<str:project>/start/", api.Start.as_view(), name="start"),
]
