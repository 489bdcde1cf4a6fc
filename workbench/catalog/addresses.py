"""The addresses that the site's owner lets STAC files name. There are none to begin with."""

from django.utils.translation import gettext_noop

from retrieval.imagery.addresses import as_prefix
from workbench.catalog.models import AllowedAddress
from workbench.projects.changes import log_change


def allow(*, prefix: str) -> AllowedAddress:
    address, is_new = AllowedAddress.objects.get_or_create(prefix=as_prefix(prefix.strip()))
    if is_new:
        log_change(None, gettext_noop("Allowed the address %(address)s"), address=address.prefix)
    return address


def forbid(*, prefix: str) -> None:
    """What was ingested from there keeps its labels, and can no longer be shown."""
    plain = as_prefix(prefix.strip())
    if AllowedAddress.objects.filter(prefix=plain).delete()[0]:
        log_change(None, gettext_noop("Ceased to allow the address %(address)s"), address=plain)


def allowed_prefixes() -> tuple[str, ...]:
    return tuple(AllowedAddress.objects.order_by("prefix").values_list("prefix", flat=True))
