from django.urls import path

from workbench.training import api, pages

page_routes = [
    path("projects/<str:project>/search/improve/", pages.improve, name="improve"),
    path("projects/<str:project>/search/improve/duration/", pages.duration, name="training-duration"),
    path("items/<int:item>/", pages.item, name="item"),
]

api_routes = [
    path("projects/<str:project>/models/", api.Versions.as_view(), name="models"),
    path("projects/<str:project>/models/in-use/", api.InUse.as_view(), name="model-in-use"),
    path("projects/<str:project>/evaluation/", api.Evaluations.as_view(), name="evaluation"),
    path("projects/<str:project>/models/<int:number>/download/", api.Download.as_view(), name="model-download"),
    path("projects/<str:project>/training/", api.Training.as_view(), name="training"),
    path("projects/<str:project>/training/estimate/", api.Estimate.as_view(), name="training-estimate"),
    path("projects/<str:project>/texts/", api.Texts.as_view(), name="read-texts"),
    path("items/<int:item>/texts/", api.Suggestions.as_view(), name="suggestions"),
]
