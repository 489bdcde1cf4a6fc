from django.urls import path

from workbench.exports import api, pages

page_routes = [
    path("projects/<str:project>/export/", pages.exports, name="exports"),
    path("projects/<str:project>/export/preview/", pages.preview, name="export-preview"),
    path("exports/<int:export>/remove/", pages.remove, name="remove-export"),
]

api_routes = [
    path("projects/<str:project>/exports/", api.Exports.as_view(), name="exports"),
    path("projects/<str:project>/exports/preview/", api.Previews.as_view(), name="export-preview"),
    path("exports/<int:export>/", api.OneExport.as_view(), name="export"),
    path("exports/<int:export>/download/", api.Download.as_view(), name="download"),
]
