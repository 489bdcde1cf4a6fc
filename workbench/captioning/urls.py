from django.urls import path

from workbench.captioning import api, pages

page_routes = [
    path("endpoints/", pages.endpoints, name="endpoints"),
    path("endpoints/<int:endpoint>/remove/", pages.remove, name="remove-endpoint"),
    path("projects/<str:project>/captioning/", pages.captioning, name="captioning"),
    path("projects/<str:project>/captioning/forecast/", pages.forecast, name="run-forecast"),
    path("projects/<str:project>/captioning/instructions/", pages.instructions, name="instructions"),
]

api_routes = [
    path("endpoints/", api.Endpoints.as_view(), name="endpoints"),
    path("endpoints/<int:endpoint>/", api.OneEndpoint.as_view(), name="endpoint"),
    path("projects/<str:project>/captioning/", api.Captioning.as_view(), name="captioning"),
    path("projects/<str:project>/captioning/forecast/", api.Forecasts.as_view(), name="run-forecast"),
    path("projects/<str:project>/captioning/runs/", api.Runs.as_view(), name="runs"),
    path("projects/<str:project>/captioning/discard/", api.Discard.as_view(), name="discard-captions"),
    path("runs/<int:run>/", api.OneRun.as_view(), name="run"),
    path("runs/<int:run>/cancel/", api.CancelRun.as_view(), name="cancel-run"),
    path("runs/<int:run>/misses/", api.Misses.as_view(), name="misses"),
]
