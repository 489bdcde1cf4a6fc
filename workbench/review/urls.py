from django.urls import path

from workbench.review import api, pages

page_routes = [
    path("projects/<str:project>/review/", pages.review, name="review"),
    path("projects/<str:project>/review/unusable/", pages.unusable, name="unusable"),
    path("queries/<int:query>/labels/", pages.labels, name="labels"),
]

api_routes = [
    path("projects/<str:project>/disputes/", api.Disputes.as_view(), name="disputes"),
    path("disputes/<int:dispute>/votes/", api.DisputeVotes.as_view(), name="dispute-votes"),
    path("disputes/<int:dispute>/resolve/", api.Resolve.as_view(), name="resolve"),
    path("queries/<int:query>/rulings/", api.Rulings.as_view(), name="rulings"),
    path("projects/<str:project>/unusable/", api.Unusable.as_view(), name="unusable"),
    path("items/<int:item>/restore/", api.Restore.as_view(), name="restore"),
]
