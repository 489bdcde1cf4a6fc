"""What the commands for a team's roles share."""

from django.conf import settings
from django.db import connection

from workbench.errors import Refusal


def check_team() -> None:
    """Without all of these, each machine would quietly keep some of the work to itself."""
    needs = {
        "DATABASE_URL": connection.vendor == "postgresql",
        "REDIS_URL": settings.REDIS_URL,
        "TERRASIFT_STORAGE": settings.STORAGE_URL,
    }
    if lacking := [name for name, is_set in needs.items() if not is_set]:
        raise Refusal(f"A team's deployment needs {', '.join(lacking)}. On one machine, use `serve`.")
