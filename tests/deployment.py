"""A team's deployment on one machine. Each process has a home of its own, as if it were on another."""

import subprocess
from pathlib import Path

from tests.installation import PROGRAM, Installation, wait_for


class Deployment(Installation):
    """`env` has DATABASE_URL and REDIS_URL, and may name another storage than a folder."""

    def __init__(self, folder, encoder="", **env):
        super().__init__(folder, encoder)
        self.folder, self.workers = Path(folder), {}
        self.storage = self.folder / "storage"
        self.storage.mkdir(parents=True, exist_ok=True)
        self.env |= {"TERRASIFT_STORAGE": str(self.storage), "TERRASIFT_SECRET_KEY": "0123456789" * 5, **env}

    def __exit__(self, *error):
        self.stop()
        super().__exit__(*error)

    def stop(self):
        for name in list(self.workers):
            self.kill_worker(name)
        self.kill()

    def start(self):
        self._launch(["web", "--port", self.port], self._env_of("web"))

    def start_worker(self, name, *queues, **env):
        with (self.folder / f"{name}.log").open("ab") as log:
            command = [*PROGRAM, "worker", *queues]
            self.workers[name] = subprocess.Popen(command, env=self._env_of(name) | env, stdout=log, stderr=log)

    def start_workers(self):
        self.start_worker("scoring", "scoring")
        self.start_worker("bulk", "encoding", "training", "jobs")

    def start_all(self, owner):
        self.start_workers()
        self.start()
        wait_for(lambda: all(queue["workers"] for queue in owner.get("status/")["queues"]), 600)

    def kill_worker(self, name):
        worker = self.workers.pop(name)
        worker.kill()
        worker.wait()

    def _env_of(self, name):
        return self.env | {"TERRASIFT_HOME": str(self.folder / f"home-{name}")}
