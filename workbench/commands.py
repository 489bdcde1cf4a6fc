"""What every command shares: an up-to-date database, and mistakes told in one line."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from django.core.files.uploadedfile import UploadedFile
from django.core.management import BaseCommand, CommandParser, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from workbench.belonging import check_belonging
from workbench.errors import USER_ERRORS, Refusal, describe, first_line
from workbench.locks import exclusive
from workbench.storage import StorageError


class TerrasiftCommand(BaseCommand):
    requires_system_checks: list[str] = []
    migrates_first = True
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        def refuse(message: str) -> NoReturn:
            raise SystemExit(f"{prog_name} {subcommand}: {message}")

        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.error = refuse  # type: ignore[method-assign]
        return parser

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            if self.migrates_first:
                migrate()
                check_belonging()
            return super().execute(*args, **options)
        except USER_ERRORS as error:
            raise SystemExit(describe(error)) from error
        except OperationalError as error:
            raise SystemExit(f"Cannot use the database: {first_line(error)}") from error
        except StorageError as error:
            raise SystemExit(f"{first_line(error)}.") from error
        except KeyboardInterrupt:
            raise SystemExit(130) from None
        except BrokenPipeError:
            # The reader, such as `head`, has seen enough. Python would complain again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise SystemExit(1) from None

    def tell(self, message: str) -> None:
        """Progress goes to standard error, and is no error."""
        self.stderr.write(message, style_func=str)


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    """For a serializer, which has defaults for the rest."""
    return {name: value for name, value in options.items() if value is not None}


@contextmanager
def opened_upload(path: Path) -> Iterator[UploadedFile]:
    """A file in the form that the serializers take."""
    if not path.is_file():
        raise Refusal(f"There is no file {path}.")
    with path.open("rb") as file:
        yield UploadedFile(file, path.name, size=path.stat().st_size)


def migrate() -> None:
    with exclusive("migrate"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)
