from django.urls import path

from workbench.maps import api, pages

page_routes = [
    path("projects/<str:project>/imagery/base-map/", pages.base_map, name="base-map"),
]

api_routes = [
    path("projects/<str:project>/tiles/<int:z>/<int:x>/<int:y>/", api.Tile.as_view(), name="tile"),
    path("projects/<str:project>/base-map/", api.ProjectBaseMap.as_view(), name="base-map"),
    path("projects/<str:project>/looks/", api.Looks.as_view(), name="looks"),
    path("items/<int:item>/dates/", api.Dates.as_view(), name="dates"),
    path("items/<int:item>/look/", api.Look.as_view(), name="look"),
]
