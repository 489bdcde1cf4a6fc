"""Figures for Prometheus, and a line in the log for each request."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from prometheus_client import REGISTRY, CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from workbench.catalog.models import VectorSet
from workbench.jobs.models import Job
from workbench.operations import health

logger = logging.getLogger(__name__)

METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"}
REQUESTS = Histogram("terrasift_request_seconds", "Requests to this web server.", ["route", "method", "status"])


class Measures:
    """By a route's name and never its path, which may hold a sign-in link."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = self.get_response(request)
        seconds = time.perf_counter() - started

        about = {
            "route": request.resolver_match.view_name if request.resolver_match else "other",
            "method": request.method if request.method in METHODS else "other",
            "status": response.status_code,
        }
        REQUESTS.labels(**about).observe(seconds)
        logger.info("A request was answered", extra={**about, "seconds": round(seconds, 4)})
        return response


class _Installation(Collector):
    """The same on every web server."""

    def collect(self) -> Iterator[Metric]:
        services = health.services()
        yield _gauge("service_up", "Whether it answers.", ["service"], services.items())
        if not services["database"]:
            return

        queues = health.queues()
        yield _gauge("workers", "Living workers.", ["queue"], [(one.name, one.workers) for one in queues])
        yield _gauge(
            "jobs_waiting", "Jobs that wait for a worker.", ["queue"], [(one.name, one.waiting) for one in queues]
        )
        yield _gauge("jobs", "Jobs.", ["kind", "state"], Job.objects.values_list("kind", "state").annotate(Count("id")))
        yield _gauge("vectors", "Encoded chips.", ["project"], VectorSet.objects.values_list("project__name", "count"))


def exposition() -> bytes:
    installation = CollectorRegistry(auto_describe=False)
    installation.register(_Installation())
    return generate_latest(REGISTRY) + generate_latest(installation)


def _gauge(name: str, meaning: str, labels: list[str], rows: Iterable[tuple[Any, ...]]) -> Metric:
    gauge = GaugeMetricFamily(f"terrasift_{name}", meaning, labels=labels)
    for *values, number in rows:
        gauge.add_metric(values, number)
    return gauge
