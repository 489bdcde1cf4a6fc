from django.urls import path

from workbench.catalog import addresses_api, api, pages, rasters_api

page_routes = [
    path("new-project/", pages.new_project, name="new-project"),
    path("demo/", pages.demo, name="demo"),
    path("projects/<str:project>/imagery/", pages.imagery, name="imagery"),
    path("projects/<str:project>/imagery/status/", pages.status, name="ingest-status"),
    path("projects/<str:project>/imagery/skipped/", pages.skipped, name="skipped"),
    path("projects/<str:project>/imagery/rasters/", pages.rasters, name="rasters"),
    path("addresses/", pages.addresses, name="addresses"),
    path("archives/<int:archive>/ingest/", pages.ingest_again, name="ingest-again"),
]

api_routes = [
    path("demo/", api.Demo.as_view(), name="demo"),
    path("projects/<str:project>/ingest/", api.Ingest.as_view(), name="ingest"),
    path("projects/<str:project>/uploads/", api.Uploads.as_view(), name="uploads"),
    path("projects/<str:project>/items/", api.Items.as_view(), name="items"),
    path("projects/<str:project>/skipped/", api.Skipped.as_view(), name="skipped"),
    path("projects/<str:project>/cutting/", rasters_api.ProjectCutting.as_view(), name="cutting"),
    path("projects/<str:project>/sensors/", rasters_api.Sensors.as_view(), name="sensors"),
    path("sensors/<int:sensor>/", rasters_api.OneSensor.as_view(), name="sensor"),
    path("sensors/<int:sensor>/stretch/", rasters_api.Stretch.as_view(), name="stretch"),
    path("sensors/<int:sensor>/preview/", rasters_api.Preview.as_view(), name="preview"),
    path("addresses/", addresses_api.Addresses.as_view(), name="addresses"),
    path("addresses/<int:address>/", addresses_api.Address.as_view(), name="address"),
    path("items/<int:item>/image/", api.Image.as_view(), name="image"),
]
