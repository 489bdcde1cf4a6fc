"""PostgreSQL, Redis and an S3 server as processes of our own, on loopback. They can be killed and started again."""

import os
import shutil
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import boto3
import psutil
import psycopg

from tests.installation import free_port, wait_for


class Service:
    account = None

    def __init__(self, folder):
        self.folder, self.port, self.process = Path(folder), free_port(), None
        self.folder.mkdir(parents=True, exist_ok=True)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.kill()

    def start(self):
        with (self.folder / "log").open("ab") as log:
            self.process = psutil.Popen(
                list(map(str, self.command())), stdout=log, stderr=log, user=self.account, cwd="/"
            )
        wait_for(self._is_up)

    def kill(self):
        """As a power cut would."""
        if self.process:
            family = [self.process, *self.process.children(recursive=True)]
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            wait_for(lambda: all(map(has_ended, family)))
            self.process.wait()
            self.process = None

    def _is_up(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with suppress(Exception):
            self.ask()
            return True


class Redis(Service):
    """It saves nothing, so it loses its contents."""

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}"

    def command(self):
        return ["redis-server", "--bind", "127.0.0.1", "--port", self.port, "--save", ""]

    def ask(self):
        socket.create_connection(("127.0.0.1", self.port)).close()


class Postgres(Service):
    account = "postgres" if os.geteuid() == 0 else None

    @property
    def url(self):
        return f"postgres://postgres@127.0.0.1:{self.port}/postgres"

    def command(self):
        programs, data = max(Path("/usr/lib/postgresql").glob("*/bin")), self.folder / "data"
        if not data.exists():
            shutil.chown(self.folder, self.account or os.geteuid())
            making = [programs / "initdb", data, "-U", "postgres", "--auth=trust", "-E", "UTF8", "--locale=C.UTF-8"]
            subprocess.run(making, check=True, capture_output=True, user=self.account, cwd="/")
        return [programs / "postgres", "-D", data, "-p", self.port, "-h", "127.0.0.1", "-k", self.folder]

    def ask(self):
        psycopg.connect(self.url).close()


class Bucket(Service):
    """SeaweedFS, which is `weed` on the path."""

    KEYS = {"AWS_ACCESS_KEY_ID": "terrasift", "AWS_SECRET_ACCESS_KEY": "for tests", "AWS_DEFAULT_REGION": "us-east-1"}

    @property
    def env(self):
        address = {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}", "AWS_EC2_METADATA_DISABLED": "true"}
        return {**self.KEYS, **address, "TERRASIFT_STORAGE": "s3://terrasift/team"}

    def command(self):
        ports = {
            f"{part}.port{kind}": free_port() for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
        }
        options = {"dir": self.folder, "ip": "127.0.0.1", "ip.bind": "127.0.0.1", **ports, "s3.port": self.port}
        options |= {"master.telemetry": "false", "master.volumeSizeLimitMB": 64, "volume.max": 64, "s3.port.iceberg": 0}
        keys = (f"{name}={value}" for name, value in self.KEYS.items())
        return ["env", *keys, "weed", "server", "-s3", *(f"-{name}={value}" for name, value in options.items())]

    def ask(self):
        socket.create_connection(("127.0.0.1", self.port)).close()
        client = boto3.Session(*[*self.KEYS.values()][:2]).client("s3", endpoint_url=self.env["AWS_ENDPOINT_URL"])
        if not client.list_buckets()["Buckets"]:
            client.create_bucket(Bucket="terrasift")
        client.put_object(Bucket="terrasift", Key="ready", Body=b"ready")


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True
