import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from django.contrib.contenttypes.management import create_contenttypes
from django.db.models.signals import post_migrate
from filelock import FileLock
from hypothesis import settings

from tests.installation import ROOT, Installation

FAMILIES = ("clip", "siglip", "siglip2", "dinov2", "bert", "idefics3")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
Installation.is_forking = True


def pytest_sessionstart():
    """Nothing uses Django's permissions, and making them again after each test took a tenth of the time."""
    post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")
    post_migrate.disconnect(create_contenttypes)


@pytest.fixture(scope="session")
def build_model(pytestconfig):
    """All are built by one process and kept between runs, since loading torch takes far longer than building them."""
    sources = [ROOT / "requirements.txt", ROOT / "tests/tiny_models.py", *sorted(ROOT.glob("retrieval/encoders/*.py"))]
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:16]
    folder = pytestconfig.cache.mkdir("tiny-models") / digest

    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "done").exists():
            shutil.rmtree(folder, ignore_errors=True)
            wanted = [part for family in FAMILIES for part in (family, folder / f"tiny-{family}")]
            subprocess.run([sys.executable, "-m", "tests.tiny_models", *wanted], cwd=ROOT, check=True)
            (folder / "done").touch()
    return lambda family: folder / f"tiny-{family}"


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
    if os.environ.get("DATABASE_URL"):
        return []

    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "migrated"
    with FileLock(folder.with_suffix(".lock")), Installation(folder) as made:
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
