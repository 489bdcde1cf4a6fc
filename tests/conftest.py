import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tests.installation import ROOT, Installation

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def build_model(tmp_path_factory):
    @functools.cache
    def build(family):
        folder = tmp_path_factory.mktemp("models") / f"tiny-{family}"
        subprocess.run([sys.executable, "-m", "tests.tiny_models", family, folder], cwd=ROOT, check=True)
        return folder

    return build


@pytest.fixture(scope="session")
def tiny_model(build_model):
    """For tests of what surrounds the encoder. It is fast, and knows nothing."""
    return build_model("siglip")


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("TERRASIFT_TEST_DATA"):
        pytest.skip("TERRASIFT_TEST_DATA does not name the real imagery: see docs/development.md")
    return Path(os.environ["TERRASIFT_TEST_DATA"]).resolve()


@pytest.fixture(scope="session")
def migrated_databases(tmp_path_factory):
    """An empty SQLite database, or none on PostgreSQL. Migrating takes seconds, and copying does not."""
    with Installation(tmp_path_factory.mktemp("migrated")) as made:
        made.run("verify")
    return list(made.home.glob("*.sqlite3*"))


@pytest.fixture
def installation(tmp_path, tiny_model, migrated_databases):
    with Installation(tmp_path, tiny_model) as made:
        made.home.mkdir(mode=0o700)
        for file in migrated_databases:
            shutil.copy(file, made.home)
        yield made


@pytest.fixture
def new_installation(tmp_path, tiny_model):
    """Its home does not exist yet."""
    with Installation(tmp_path, tiny_model) as made:
        yield made
