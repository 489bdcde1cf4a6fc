"""What a backup holds. docs/backups.md describes the format."""

from pathlib import PurePosixPath

from django.apps import apps as installed
from django.apps.registry import Apps
from django.db.models import Model

FORMAT = 1
MANIFEST = "terrasift-backup.json"
# The home's other folders are caches.
FOLDERS = ("vectors", "models", "uploads", "synthetic-demo", "exports")
SECRETS = ("captioning.Key",)


def is_kept(path: str) -> bool:
    """Whether a path, given relative to the home, lies in one of the folders that are backed up."""
    return PurePosixPath(path).parts[:1] in [(folder,) for folder in FOLDERS]


def tables_in(apps: Apps) -> dict[str, type[Model]]:
    """By their names in the zip. Django's own are left out: sessions are secrets, and the rest is made anew."""
    djangos = {app.label for app in installed.get_app_configs() if app.name.startswith("django.")}
    models = apps.get_models(include_auto_created=True)
    models = [model for model in models if not model._meta.proxy and model._meta.label not in SECRETS]
    return {f"rows/{model._meta.db_table}.jsonl": model for model in models if model._meta.app_label not in djangos}
