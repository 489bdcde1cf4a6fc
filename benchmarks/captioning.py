"""Tunes a captioner on LEVIR-CC's captions, which stand in for a teacher's, and times it through the commands."""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path

from tests.installation import Installation

TIMED, TIMED_PLAINLY = 96, 12


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, help="keeps the home")
    parser.add_argument("parts", nargs="+", choices=["tune", "test", "speed"])
    arguments = parser.parse_args()

    arguments.work.mkdir(parents=True, exist_ok=True)
    site, data = Installation(arguments.work), arguments.data / "levir_cc"
    site.run("ingest", "levir", data / "images")
    site.run("import", "levir", next(data.glob("*.json")))
    if "tune" in arguments.parts:
        started = time.perf_counter()
        print(site.run("train", "levir", "--method", "captioner"), f"{time.perf_counter() - started:.0f} s", flush=True)

    number = site.run("models", "levir").splitlines()[-1].split()[0]
    if "test" in arguments.parts:
        print(json.dumps(json.loads(site.run("evaluate", "levir", "--model", number, "--json")), indent=1), flush=True)
    if "speed" in arguments.parts:
        speed(site, f"captioner-{number}", data)


def speed(site, model, data):
    """Ours with its start, and the plain loop without."""
    site.run("caption", "levir", "--model", model, "--discard")
    started = time.perf_counter()
    records = site.run("caption", "levir", "--model", model, "--sample", TIMED, "--json").splitlines()
    print(f"Terrasift: {len(records)} valid records of {TIMED}, {TIMED / (time.perf_counter() - started):.2f} a second")

    adapter = max(site.home.glob("models/*/adapter"), key=lambda path: path.stat().st_mtime)
    pairs = sorted(data.glob("images/*/A/*"))[:: len(list(data.glob("images/*/A/*"))) // TIMED_PLAINLY]
    subprocess.run([sys.executable, "-m", "benchmarks.plain_captions", adapter, *pairs], check=True)


if __name__ == "__main__":
    main()
