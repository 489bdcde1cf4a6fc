"""What a load balancer and Prometheus ask."""

import hmac

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from prometheus_client import CONTENT_TYPE_LATEST

from workbench.operations.health import is_ready
from workbench.operations.metrics import exposition


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok", "text/plain")


@login_not_required
def readyz(request: HttpRequest) -> HttpResponse:
    return healthz(request) if is_ready() else HttpResponse("The database is not answering.", "text/plain", status=503)


@login_not_required
def metrics(request: HttpRequest) -> HttpResponse:
    """It has a token of its own, which opens nothing else and needs no database."""
    given, wanted = request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"
    if not (settings.METRICS_TOKEN and hmac.compare_digest(given.encode(), wanted.encode())):
        return HttpResponse("Send TERRASIFT_METRICS_TOKEN as a bearer token.", "text/plain", status=403)
    return HttpResponse(exposition(), CONTENT_TYPE_LATEST)
