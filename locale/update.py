"""Extracts the marked strings, merges them into the catalogues, and compiles those. It needs GNU gettext."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

LOCALE = Path(__file__).resolve().parent
SOURCES = ("workbench", "retrieval", "templates", "static")
DOMAINS = ("django", "djangojs")


def extract(scratch: Path) -> Path:
    """From a copy, since makemessages writes beside each template, and reads all that lies under it."""
    for name in SOURCES:
        shutil.copytree(LOCALE.parent / name, scratch / name, ignore=shutil.ignore_patterns("__pycache__"))
    (scratch / "locale").mkdir()

    bare = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    for domain in DOMAINS:
        command = [sys.executable, "-m", "django", "makemessages", "-l", "en", "-d", domain, "--add-location", "file"]
        subprocess.run([*command, "-v", "0"], cwd=scratch, env=bare, check=True)
    return scratch / "locale/en/LC_MESSAGES"


def update(catalogue: Path, marked: Path, others: list[Path]) -> None:
    """A string that has changed is left untranslated, and not given a guess."""
    merge = ["msgmerge", "--quiet", "--no-fuzzy-matching", *(f"--compendium={other}" for other in others)]
    merged = subprocess.run([*merge, catalogue, marked], stdout=subprocess.PIPE, check=True).stdout

    tidy = ["msgattrib", "--no-obsolete", "--no-wrap", "--add-location=file"]
    lines = subprocess.run(tidy, input=merged, stdout=subprocess.PIPE, check=True).stdout.splitlines(keepends=True)
    catalogue.write_bytes(b"".join(line for line in lines if not line.startswith(b'"POT-Creation-Date')))

    compiled = catalogue.with_suffix(".mo")
    subprocess.run(["msgfmt", "--check-format", "--statistics", "--verbose", "-o", compiled, catalogue], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("others", nargs="*", type=Path, metavar="FILE.po", help="fills what is untranslated")
    others = parser.parse_args().others

    with tempfile.TemporaryDirectory() as scratch:
        marked = extract(Path(scratch))
        for catalogue in sorted(LOCALE.glob("*/LC_MESSAGES/*.po")):
            update(catalogue, marked / catalogue.name, others)


if __name__ == "__main__":
    main()
