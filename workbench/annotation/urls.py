from django.urls import path

from workbench.annotation import api, pages, records_api, weights_api

page_routes = [
    path("projects/<str:project>/label/new/", pages.label_these, name="label-these"),
    path("queries/<int:query>/", pages.label, name="label"),
    path("queries/<int:query>/history/", pages.history, name="history"),
    path("projects/<str:project>/search/weights/", weights_api.weights_page, name="weights"),
    path("projects/<str:project>/annotators/<int:person>/set-aside/", records_api.set_aside_page, name="set-aside"),
]

api_routes = [
    path("projects/<str:project>/annotators/", records_api.Annotators.as_view(), name="annotators"),
    path("projects/<str:project>/annotators/<int:person>/", records_api.OneAnnotator.as_view(), name="annotator"),
    path("projects/<str:project>/weights/", weights_api.ProjectWeights.as_view(), name="weights"),
    path("projects/<str:project>/weights/learn/", weights_api.LearnWeights.as_view(), name="learn-weights"),
    path("projects/<str:project>/queries/", api.Queries.as_view(), name="queries"),
    path("queries/<int:query>/", api.OneQuery.as_view(), name="query"),
    path("queries/<int:query>/claim/", api.Claim.as_view(), name="claim"),
    path("queries/<int:query>/held/", api.Held.as_view(), name="held"),
    path("queries/<int:query>/release/", api.Release.as_view(), name="release"),
    path("queries/<int:query>/votes/", api.Votes.as_view(), name="votes"),
    path("queries/<int:query>/progress/", api.Progress.as_view(), name="progress"),
]
