from django.urls import path

from workbench.training import api, pages

page_routes = [
    path("projects/<str:project>/search/improve/", pages.improve, name="improve"),
]

api_routes = [
    path("projects/<str:project>/models/", api.Versions.as_view(), name="models"),
    path("projects/<str:project>/models/in-use/", api.InUse.as_view(), name="model-in-use"),
    path("projects/<str:project>/evaluation/", api.Evaluations.as_view(), name="evaluation"),
]
