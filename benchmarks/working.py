"""Memory of `serve` with its worker, and the wait between pages, while someone labels during an ingest."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import psutil

from tests.installation import Installation, wait_for

SECONDS_ON_A_PAGE = 2


def resident_bytes(server):
    return sum(process.memory_info().rss for process in (server, *server.children(recursive=True)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, help="a folder that takes minutes to encode")
    parser.add_argument("--pages", type=int, default=40)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch, Installation(scratch) as installation:
        installation.start(arguments.images.resolve())
        server, owner = psutil.Process(installation.server.pid), installation.client("other", "owner", "admin")
        project = f"projects/{owner.rows('projects/')[0]['name']}"
        wait_for(lambda: owner.rows(f"{project}/jobs/")[0]["done"] >= 300, 600)

        query = owner.post(f"{project}/queries/", text="storage tanks")["id"]
        peak, waits, tasks = 0, [], []
        for _ in range(arguments.pages):
            started = time.perf_counter()
            votes = [{"task": task["id"], "verdict": "no" if task["item"] % 3 else "yes"} for task in tasks]
            owner.post(f"queries/{query}/votes/", votes=votes)
            tasks = owner.post(f"queries/{query}/claim/", count=12)["tasks"]
            waits.append(1000 * (time.perf_counter() - started))

            time.sleep(SECONDS_ON_A_PAGE)
            peak = max(peak, resident_bytes(server))

    print(f"Resident memory, all processes: {peak / 1e9:.2f} GB at most")
    median, p95 = statistics.median(waits), statistics.quantiles(waits, n=20)[-1]
    print(f"Vote and next page: median {median:.0f} ms, p95 {p95:.0f} ms")


if __name__ == "__main__":
    main()
