from django.urls import path

from workbench.scales import api, pages

page_routes = [path("projects/<str:project>/imagery/scales/", pages.scales, name="scales")]

api_routes = [path("projects/<str:project>/scales/", api.ProjectScales.as_view(), name="scales")]
