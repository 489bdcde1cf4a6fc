"""Local captioners, with SmolVLM's architecture at a tiny size. Its weights are random, so it writes nonsense."""

import io
import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

import httpx2
import pytest

from tests.installation import ROOT, free_port, wait_for
from tests.workbench.conftest import run_jobs
from tests.workbench.test_captioning import RUNS
from tests.workbench.test_training import train
from workbench.captioning import dealing
from workbench.captioning.models import Lane
from workbench.captions.models import Caption
from workbench.jobs.workers import note_alive


def test_a_captioner_is_tuned_compared_with_its_base_and_shares_out_the_archive(
    captioned, owner, build_model, tmp_path, monkeypatch
):
    owner.put("/api/v1/projects/survey/captioning/", {"instructions": "See <image>."}, "application/json")
    version = train(owner, method="captioner", base=str(build_model("idefics3")), epochs=2)
    own, base = version["figures"]["own"], version["figures"]["base"]
    assert own["all"]["items"] == base["all"]["items"] == 4 and version["curve"][-1][1] < version["curve"][0][1]
    assert owner.try_post("projects/survey/models/in-use/", number=1).status_code == 409
    assert "ROUGE-L" in owner.get("/projects/survey/captioning/").text

    ZipFile(io.BytesIO(owner.get("/api/v1/projects/survey/models/1/download/").getvalue())).extractall(tmp_path / "got")
    loading = [sys.executable, "-m", "tests.captioner_facts", tmp_path / "got/adapter", tmp_path]
    facts = json.loads(subprocess.check_output(loading, cwd=ROOT))
    assert facts["is_tuned"] and facts["records"][0] == facts["records"][1] and len(set(facts["records"][0])) > 1
    assert all(facts[name][0] == pytest.approx(facts[name][1], rel=0.01) for name in ("losses", "slopes"))

    for worker in "ab":
        note_alive(worker, queues=["training"], device="cpu")
    next((tmp_path / "pairs/test/B").iterdir()).unlink()
    monkeypatch.setattr(dealing, "BATCH", 12)
    run = owner.call(RUNS, model="captioner-1")
    # The second lane is dealt a batch, as if its worker had then died.
    held = [item.id for item in dealing.Dealer(Lane.objects.last()).deal()]
    run_jobs()

    run = owner.read(f"runs/{run['id']}/")
    assert (run["job"]["state"], run["done"], run["missed"]) == ("done", 31, 1)
    written = Caption.objects.filter(model="captioner-1", is_changed__isnull=False)
    assert len(set(written.values_list("item"))) == 31 and written.filter(item__in=held).exists()


def test_the_client_talks_to_transformers_serve(archive, owner, build_model, monkeypatch, tmp_path):
    monkeypatch.setenv("no_proxy", "*")
    model, port = str(build_model("idefics3")), free_port()
    command = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        model,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    quiet = {**os.environ, "HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}

    def is_up():
        assert server.poll() is None, (tmp_path / "log").read_text()
        with suppress(httpx2.ConnectError):
            return httpx2.get(f"http://127.0.0.1:{port}/health")

    with (tmp_path / "log").open("w") as log, subprocess.Popen(command, env=quiet, stdout=log, stderr=log) as server:
        try:
            wait_for(is_up, 300)
            owner.call(
                "endpoints/",
                name="own",
                address=f"http://127.0.0.1:{port}/v1",
                model=model,
                input_price=0,
                output_price=0,
            )
            run = owner.call(RUNS, model="own", sample=1, send_to=f"127.0.0.1:{port}")
            run_jobs()
        finally:
            server.kill()

    # That server ignores the schema, so the nonsense comes through, and is refused.
    run = owner.read(f"runs/{run['id']}/")
    assert (run["job"]["error"], run["missed"]) == ("", 1) and run["input_tokens"] > 300 and run["output_tokens"]
    assert not Caption.objects.exists()
