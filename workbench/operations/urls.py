from django.urls import path

from workbench.operations import api, pages, probes

page_routes = [
    path("healthz", probes.healthz, name="healthz"),
    path("readyz", probes.readyz, name="readyz"),
    path("metrics", probes.metrics, name="metrics"),
    path("status/", pages.status, name="status"),
    path("projects/<str:project>/settings/delete/", pages.delete, name="delete-project"),
]

api_routes = [
    path("status/", api.Status.as_view(), name="status"),
    path("projects/<str:project>/deletion/", api.Deletion.as_view(), name="deletion"),
]
