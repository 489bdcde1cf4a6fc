from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok", "text/plain")


page_routes = [path("healthz", healthz, name="healthz")]

api_routes: list[URLPattern] = []
