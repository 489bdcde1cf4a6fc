from django.urls import path

from workbench.teaching import api, pages

page_routes = [
    path("queries/<int:query>/goal/", pages.goal, name="goal"),
    path("queries/<int:query>/teaching/", pages.outcome, name="teaching"),
    path("queries/<int:query>/model-labels/", pages.labels, name="model-labels"),
    path("queries/<int:query>/model-labels/correct/", pages.correct, name="correct-model-label"),
]

api_routes = [
    path("queries/<int:query>/labels/", api.Labels.as_view(), name="labels"),
    path("queries/<int:query>/teaching/", api.Teaching.as_view(), name="teaching"),
]
