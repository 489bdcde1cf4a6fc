"""The folder that holds all of an installation's state."""

import os
import secrets
from pathlib import Path

import platformdirs
from filelock import FileLock


def open_home() -> Path:
    home = Path(os.environ.get("TERRASIFT_HOME") or platformdirs.user_data_dir("terrasift", appauthor=False))
    home = home.expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        _make_secret(home / "secret_key")
    except OSError as error:
        raise SystemExit(f"Cannot use {home} as TERRASIFT_HOME: {error.strerror}.") from error
    return home


def _make_secret(path: Path) -> None:
    with FileLock(path.with_name("setup.lock")):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
