from django.urls import path

from workbench.search import api, pages

page_routes = [
    path("projects/<str:project>/search/", pages.search, name="search"),
    path("projects/<str:project>/search/upload/", pages.search_by_upload, name="search-by-upload"),
]

api_routes = [
    path("projects/<str:project>/search/", api.Search.as_view(), name="search"),
    path("projects/<str:project>/map/", api.Map.as_view(), name="map"),
    path("items/<int:item>/heat/", api.Heat.as_view(), name="heat"),
    path("projects/<str:project>/examples/", api.Examples.as_view(), name="examples"),
    path("examples/<int:example>/image/", api.ExampleImage.as_view(), name="example-image"),
]
