from django.urls import path

from workbench.imports import api, pages

page_routes = [
    path("projects/<str:project>/import/", pages.imports, name="imports"),
    path("imports/<int:upload>/", pages.one_import, name="import"),
]

api_routes = [
    path("projects/<str:project>/imports/", api.Imports.as_view(), name="imports"),
    path("imports/<int:upload>/", api.OneImport.as_view(), name="import"),
]
