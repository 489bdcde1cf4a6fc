from django.urls import path

from workbench.catalog import api, pages

page_routes = [
    path("new-project/", pages.new_project, name="new-project"),
    path("demo/", pages.demo, name="demo"),
    path("projects/<str:project>/imagery/", pages.imagery, name="imagery"),
    path("projects/<str:project>/imagery/status/", pages.status, name="ingest-status"),
    path("projects/<str:project>/imagery/skipped/", pages.skipped, name="skipped"),
    path("archives/<int:archive>/ingest/", pages.ingest_again, name="ingest-again"),
]

api_routes = [
    path("demo/", api.Demo.as_view(), name="demo"),
    path("projects/<str:project>/ingest/", api.Ingest.as_view(), name="ingest"),
    path("projects/<str:project>/uploads/", api.Uploads.as_view(), name="uploads"),
    path("projects/<str:project>/items/", api.Items.as_view(), name="items"),
    path("projects/<str:project>/skipped/", api.Skipped.as_view(), name="skipped"),
    path("items/<int:item>/image/", api.Image.as_view(), name="image"),
]
