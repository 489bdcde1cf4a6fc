"""The addresses that the site's owner lets STAC files name. There are none to begin with."""

from retrieval.imagery.addresses import as_prefix
from workbench.catalog.models import AllowedAddress


def allow(*, prefix: str) -> AllowedAddress:
    return AllowedAddress.objects.get_or_create(prefix=as_prefix(prefix.strip()))[0]


def forbid(*, prefix: str) -> None:
    """What was ingested from there keeps its labels, and can no longer be shown."""
    AllowedAddress.objects.filter(prefix=as_prefix(prefix.strip())).delete()


def allowed_prefixes() -> tuple[str, ...]:
    return tuple(AllowedAddress.objects.order_by("prefix").values_list("prefix", flat=True))
