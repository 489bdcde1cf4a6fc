from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import path

from workbench.operations import api, pages


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok", "text/plain")


page_routes = [
    path("healthz", healthz, name="healthz"),
    path("projects/<str:project>/settings/delete/", pages.delete, name="delete-project"),
]

api_routes = [path("projects/<str:project>/deletion/", api.Deletion.as_view(), name="deletion")]
