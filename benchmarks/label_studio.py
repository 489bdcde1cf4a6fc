"""Runs Label Studio Community as a peer: from an environment of its own, on loopback, and reporting to nobody."""

import os
import secrets
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from itertools import batched

import httpx2

from tests.installation import free_port, wait_for

QUIET = {"COLLECT_ANALYTICS": "false", "LATEST_VERSION_CHECK": "false", "SENTRY_DSN": "", "FRONTEND_SENTRY_DSN": ""}
YES_OR_NO = """<View><Image name="image" value="$image"/>
<Choices name="choice" toName="image"><Choice value="Yes"/><Choice value="No"/></Choices></View>"""


@contextmanager
def label_studio(python, **more):
    """Yields a client of its API. `more` is added to its environment."""
    port, token = free_port(), secrets.token_hex(20)

    with tempfile.TemporaryDirectory() as home:
        quiet = {f"LABEL_STUDIO_{name}": value for name, value in QUIET.items()}
        homes = dict.fromkeys(("HOME", "LABEL_STUDIO_BASE_DATA_DIR"), home)
        command = [python.with_name("label-studio"), "start", "--no-browser", "--internal-host", "127.0.0.1"]
        command += ["--port", str(port), "--username", "peer@example.com", "--password", token]
        command += ["--user-token", token, "--enable-legacy-api-token"]
        environment = {"PATH": os.environ["PATH"], **quiet, **homes, **more}
        api = httpx2.Client(
            base_url=f"http://127.0.0.1:{port}/api/", headers={"Authorization": f"Token {token}"}, timeout=3600
        )

        def is_up():
            assert server.poll() is None
            with suppress(httpx2.TransportError):
                return api.get("projects/").raise_for_status()

        with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
            try:
                wait_for(is_up, 600)
                yield api
            finally:
                server.kill()


def add_project(api, tasks, *, config=YES_OR_NO, **settings):
    project = api.post("projects/", json={"title": "peer", "label_config": config, **settings}).json()["id"]
    for batch in batched(tasks, 10_000, strict=False):
        api.post(f"projects/{project}/import", json=batch).raise_for_status()
    return project


def answer(word):
    return {"result": [{"from_name": "choice", "to_name": "image", "type": "choices", "value": {"choices": [word]}}]}


def export_seconds(python, count):
    tasks = (
        {"data": {"image": f"/{at}.jpg"}, "annotations": [answer("No" if at % 3 else "Yes")]} for at in range(count)
    )
    with label_studio(python) as api:
        project, started = add_project(api, tasks), time.perf_counter()
        reply = api.get(f"projects/{project}/export", params={"exportType": "JSON"}).raise_for_status()
        seconds = time.perf_counter() - started
        assert len(reply.json()) == count
    return seconds
