from django.urls import path

from workbench.thesaurus import api, pages

page_routes = [
    path("projects/<str:project>/thesaurus/", pages.thesaurus, name="thesaurus"),
    path("entries/<int:entry>/", pages.entry, name="entry"),
]

api_routes = [
    path("projects/<str:project>/thesaurus/", api.Entries.as_view(), name="thesaurus"),
    path("projects/<str:project>/thesaurus/import/", api.Import.as_view(), name="thesaurus-import"),
    path("entries/<int:entry>/", api.OneEntry.as_view(), name="entry"),
]
