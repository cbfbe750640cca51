import atexit
import os
import shutil
import tempfile

from tests import offline

os.environ.update(offline.SERVICES, OPENBLAS_NUM_THREADS="1")
os.environ["SURVEYAPP_DATA_DIR"] = tempfile.mkdtemp(prefix="surveyapp-test-")
atexit.register(shutil.rmtree, os.environ["SURVEYAPP_DATA_DIR"], ignore_errors=True)

from surveyapp.settings import *  # noqa: E402, F403
from surveyapp.settings import DATA_DIR, DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
RESOLVER = "tests.offline.loopback_only"
WHITENOISE_AUTOREFRESH = True  # or each test client would list all static files
API_RATE = 999_999
DATABASES["default"]["CONN_MAX_AGE"] = 0
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, so that the threads of a live server lock it as real processes do.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += ";PRAGMA synchronous=OFF"
