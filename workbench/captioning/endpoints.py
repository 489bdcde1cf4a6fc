"""Sets and removes the site's endpoints."""

from django.db import transaction
from django.utils.translation import gettext_noop

from workbench.captioning.models import Endpoint, Key
from workbench.projects.changes import log_change


@transaction.atomic
def set_endpoint(*, name: str, key: str, cached_price: float | None, **rest: object) -> Endpoint:
    """An earlier one of that name goes, with its key. Its runs stop, since nobody agreed to this one."""
    Endpoint.objects.filter(name__iexact=name).delete()
    cached = rest["input_price"] if cached_price is None else cached_price
    endpoint = Endpoint.objects.create(name=name, cached_price=cached, **rest)  # type: ignore[misc]
    if key:
        Key.objects.create(endpoint=endpoint, secret=key)
    log_change(None, gettext_noop("Set the endpoint %(name)s to %(host)s."), name=name, host=endpoint.host)
    return endpoint


def remove_endpoint(endpoint: Endpoint) -> None:
    endpoint.delete()
    log_change(None, gettext_noop("Removed the endpoint %(name)s."), name=endpoint.name)


def key_of(endpoint: Endpoint) -> str:
    return Key.objects.filter(endpoint=endpoint).values_list("secret", flat=True).first() or ""
