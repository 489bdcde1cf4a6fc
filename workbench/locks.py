import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection
from filelock import FileLock


@contextmanager
def exclusive(name: str) -> Iterator[None]:
    """One holder at a time, on all machines. It is no transaction, and ends if its holder dies."""
    if connection.vendor == "sqlite":
        with FileLock(settings.HOME / f"{name}.lock"):
            yield
        return

    number = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [number])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [number])
