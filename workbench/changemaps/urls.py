from django.urls import path

from workbench.changemaps import api, pages

page_routes = [path("projects/<str:project>/search/change-map/", pages.change_map, name="change-map")]

api_routes = [path("projects/<str:project>/change-map/", api.ChangeMap.as_view(), name="change-map")]
