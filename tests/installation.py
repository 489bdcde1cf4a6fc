"""Drives Terrasift from outside, as real processes on a home of their own. The benchmarks use it too."""

import contextlib
import http.client
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
import uuid
from pathlib import Path
from urllib.parse import quote, urlsplit

import httpx2
import psycopg

from tests.forking import run_forked

ROOT = Path(__file__).parents[1]
PROGRAM = [sys.executable, str(ROOT / "manage.py")]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still not true after {seconds} s")
        time.sleep(0.1)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Installation:
    """With DATABASE_URL set, it makes a database of its own on that server."""

    is_forking = False  # The tests set it. A benchmark's commands start as users' do.

    def __init__(self, folder, encoder=""):
        self.home, self.log = Path(folder) / "home", Path(folder) / "serve.log"
        self.env = {**os.environ, "TERRASIFT_HOME": str(self.home), "TERRASIFT_ENCODER": str(encoder)}
        self.env.pop("DJANGO_SETTINGS_MODULE", None)
        self.database = f"terrasift_{uuid.uuid4().hex}"
        self.server = None
        self.port = free_port()
        self.address = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        self._database_server = self.env.get("DATABASE_URL")
        if url := self._database_server:
            self._on_postgres(f"CREATE DATABASE {self.database}")
            self.env["DATABASE_URL"] = urlsplit(url)._replace(path=self.database).geturl()
        return self

    def __exit__(self, *error):
        self.kill()
        if self._database_server:
            self._on_postgres(f"DROP DATABASE {self.database} WITH (FORCE)")

    def attempt(self, *arguments):
        return subprocess.run([*PROGRAM, *map(str, arguments)], env=self.env, capture_output=True, text=True)

    def run(self, *arguments):
        if self.is_forking:
            done = subprocess.CompletedProcess(arguments, *run_forked([*map(str, arguments)], self.env))
        else:
            done = self.attempt(*arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def link(self, project, name, role):
        return self.run("adduser", project, name, "--role", role).strip()

    def client(self, project, name, role):
        return Client(self.port, self.run("adduser", project, name, "--role", role, "--token").split()[-1])

    def start(self, *arguments):
        self._launch(["serve", "--port", self.port, *arguments], self.env)

    def _launch(self, arguments, env):
        with self.log.open("wb") as log:
            self.server = subprocess.Popen(
                [*PROGRAM, *map(str, arguments)], env=env, stdout=log, stderr=log, start_new_session=True
            )
        wait_for(self._is_up, 900)

    def owner_link(self):
        return re.search(r"http\S+/sign-in/\S+", self.log.read_text())[0]

    def kill(self):
        if self.server:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.server.pid, signal.SIGKILL)
            self.server.wait()
            self.server = None

    def _is_up(self):
        assert self.server.poll() is None, self.log.read_text()
        with contextlib.suppress(OSError):
            return Client(self.port, "").send("GET", "/healthz")

    def _on_postgres(self, statement):
        with psycopg.connect(self._database_server, autocommit=True) as connection:
            connection.execute(statement)


class Client:
    def __init__(self, port, token):
        self.port = port
        self.headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}

    def send(self, method, path, body=None):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=900)) as link:
            link.request(method, quote(path, "/?=&%"), body and json.dumps(body), self.headers)
            reply = link.getresponse()
            data = reply.read()
        assert reply.status < 300, (reply.status, data)
        return data

    def get(self, path):
        return json.loads(self.send("GET", f"/api/v1/{path}"))

    def post(self, path, /, **body):
        return json.loads(self.send("POST", f"/api/v1/{path}", body or None) or "null")

    def upload(self, path, files, **fields):
        token = {"Authorization": self.headers["Authorization"]}
        address = f"http://127.0.0.1:{self.port}/api/v1/{path}"
        return httpx2.post(address, data=fields, files=files, headers=token, timeout=120).raise_for_status().json()

    def rows(self, path):
        page = self.get(path)
        rows = page["results"]
        while page["next"]:
            page = self.get(page["next"].partition("/api/v1/")[2])
            rows += page["results"]
        return rows
