from django.urls import path

from workbench.classes import api, pages

page_routes = [
    path("projects/<str:project>/review/class-sets/", pages.class_sets, name="class-sets"),
    path("class-sets/<int:class_set>/", pages.label, name="label-classes"),
    path("class-sets/<int:class_set>/history/", pages.history, name="class-history"),
    path("class-sets/<int:class_set>/dissolve/", pages.dissolve_set, name="dissolve"),
]

api_routes = [
    path("projects/<str:project>/class-sets/", api.ClassSets.as_view(), name="class-sets"),
    path("class-sets/<int:class_set>/", api.OneClassSet.as_view(), name="class-set"),
    path("class-sets/<int:class_set>/claim/", api.Claim.as_view(), name="class-claim"),
    path("class-sets/<int:class_set>/held/", api.Held.as_view(), name="class-held"),
    path("class-sets/<int:class_set>/release/", api.Release.as_view(), name="class-release"),
    path("class-sets/<int:class_set>/votes/", api.Votes.as_view(), name="class-votes"),
    path("class-sets/<int:class_set>/progress/", api.Progress.as_view(), name="class-progress"),
]
