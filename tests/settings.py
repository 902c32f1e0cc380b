"""The real settings, in a scratch home. With DATABASE_URL and REDIS_URL the tests run in cluster mode."""

import atexit
import os
import shutil
import tempfile
from urllib.parse import urlsplit

for _name in [name for name in os.environ if name.startswith("KAIRO_")]:
    del os.environ[_name]

os.environ["KAIRO_HOME"] = tempfile.mkdtemp(prefix="kairo-tests-")
atexit.register(shutil.rmtree, os.environ["KAIRO_HOME"], ignore_errors=True)

# Clearing Django's cache empties a whole Redis database, so each parallel worker takes the next one.
if os.environ.get("REDIS_URL") and "PYTEST_XDIST_WORKER" in os.environ:
    _url = urlsplit(os.environ["REDIS_URL"])
    _number = int(_url.path.strip("/") or 0) + int(os.environ["PYTEST_XDIST_WORKER"].removeprefix("gw"))
    os.environ["REDIS_URL"] = _url._replace(path=f"/{_number}").geturl()

from kairo_site.settings import *  # noqa: E402, F403
from kairo_site.settings import DATABASES, KAIRO_CLUSTER, KAIRO_HOME  # noqa: E402

if not KAIRO_CLUSTER:
    # A file, because threads must meet the same locks as they do in a server.
    DATABASES["default"]["TEST"] = {"NAME": str(KAIRO_HOME / "test.sqlite3")}

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
