from django.urls import path

from workbench.pairs import api, pages

page_routes = [path("projects/<str:project>/imagery/pairs/", pages.pairs, name="pairs")]

api_routes = [
    path("projects/<str:project>/pairs/", api.Pairs.as_view(), name="pairs"),
    path("projects/<str:project>/pairs/unmatched/", api.Unmatched.as_view(), name="unmatched"),
    path("items/<int:item>/sides/", api.Sides.as_view(), name="sides"),
    path("items/<int:item>/change/", api.Change.as_view(), name="change"),
]
