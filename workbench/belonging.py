"""Checks that a team's database, its storage and this home belong together. All three carry one random id.

The database's is a comment on a table, which a backup leaves out. So what is restored is another installation, and the
old homes, with their copies of files that it does not have, are turned away.
"""

import io
import uuid

from django.apps import apps
from django.conf import settings
from django.db import connection, transaction

from workbench import storage
from workbench.errors import Refusal
from workbench.files import files_in, replacing
from workbench.locks import exclusive


def check_belonging() -> None:
    if not storage.is_shared():
        if connection.vendor == "postgresql" and _id_of_database():
            raise Refusal("This database is a team's. Set TERRASIFT_STORAGE as its servers have it.")
        return
    if connection.vendor != "postgresql":
        raise Refusal("TERRASIFT_STORAGE needs a PostgreSQL database in DATABASE_URL.")

    with exclusive("belonging"):
        own = _id_of_database() or _take_storage()
    if _id_of_storage() != own:
        raise Refusal(f"{settings.STORAGE_URL} is not this database's storage. Is it mounted?")

    stamp = settings.HOME / "installation"
    if not stamp.exists() and not any(files_in(settings.HOME / "uploads")):
        with replacing(stamp) as out:
            out.write(own.encode())
    if not stamp.exists() or stamp.read_text() != own:
        raise Refusal(f"{settings.HOME} is the home of another installation. Set TERRASIFT_HOME to a new folder.")


@transaction.atomic
def _take_storage() -> str:
    if _id_of_storage():
        raise Refusal(f"{settings.STORAGE_URL} is the storage of another database. Name an empty one.")
    if apps.get_model("catalog.Archive").objects.exists():
        raise Refusal("This database's files are in a home. Move it to a team's storage with `backup` and `restore`.")

    own = uuid.uuid4().hex
    with connection.cursor() as cursor:
        cursor.execute(f"COMMENT ON TABLE django_migrations IS '{own}'")
    storage.store(settings.HOME / storage.MARK, io.BytesIO(own.encode()))
    return own


def _id_of_database() -> str | None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT obj_description('django_migrations'::regclass, 'pg_class')")
        return cursor.fetchone()[0]


def _id_of_storage() -> str | None:
    try:
        with storage.stored(settings.HOME / storage.MARK) as file:
            return file.read().decode()
    except FileNotFoundError:
        return None
