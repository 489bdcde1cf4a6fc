"""A table as lines of JSON that any database takes: the columns' names, then a list of values for each row."""

import base64
import json
from collections.abc import Callable
from itertools import batched
from typing import IO, Any

from django.db import connection, connections
from django.db.models import BinaryField, DateField, ExpressionWrapper, F, Field, JSONField, Model, TextField, UUIDField

ROWS_AT_ONCE = 500


def write_rows(model: type[Model], out: IO[bytes]) -> int:
    """Returns how many there were."""
    fields = model._meta.concrete_fields
    # As plain text, so that a message is copied as it is stored.
    columns = [ExpressionWrapper(F(f.attname), TextField()) if isinstance(f, TextField) else f.attname for f in fields]
    encode = json.JSONEncoder(default=_as_text, ensure_ascii=False, separators=(",", ":")).encode
    out.write(f"{encode([field.column for field in fields])}\n".encode())

    count = 0
    rows = model._base_manager.order_by().values_list(*columns).iterator(ROWS_AT_ONCE)
    for batch in batched(rows, ROWS_AT_ONCE, strict=False):
        out.write("".join(f"{encode(row)}\n" for row in batch).encode(errors="backslashreplace"))
        count += len(batch)
    return count


def read_rows(model: type[Model], lines: IO[bytes]) -> int:
    """Inserts with SQL, since saving a model would stamp each row with the present time."""
    fields = {field.column: field for field in model._meta.concrete_fields}
    columns = json.loads(next(lines))
    readers = [_reader(fields[column]) for column in columns]
    quote = connection.ops.quote_name
    names, blanks = ", ".join(map(quote, columns)), ", ".join(["%s"] * len(columns))

    count = 0
    with connection.cursor() as cursor:
        for batch in batched(map(json.loads, lines), ROWS_AT_ONCE, strict=False):
            rows = [[read(value) for read, value in zip(readers, row, strict=True)] for row in batch]
            cursor.executemany(f"INSERT INTO {quote(model._meta.db_table)} ({names}) VALUES ({blanks})", rows)
            count += len(rows)
    return count


def _as_text(value: object) -> str:
    """Bytes, dates and UUIDs, each as its field's `to_python` reads it."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _reader(field: Field[Any, Any]) -> Callable[[Any], Any]:
    database = connections["default"]  # `connection` is looked up anew at each use
    if isinstance(field, BinaryField | DateField | JSONField | UUIDField):
        return lambda value: field.get_db_prep_save(field.to_python(value), database)
    return lambda value: value
