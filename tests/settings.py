import atexit
import os
import shutil
import tempfile

os.environ["TERRASIFT_HOME"] = tempfile.mkdtemp(prefix="terrasift-tests-")
os.environ.pop("TERRASIFT_ENCODER", None)
atexit.register(shutil.rmtree, os.environ["TERRASIFT_HOME"], ignore_errors=True)

from workbench.settings import *  # noqa: E402, F403
from workbench.settings import DATABASES, HOME  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

# A file and not memory, so that threads lock it as they do in earnest.
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["TEST"] = {"NAME": HOME / "tests.sqlite3"}
