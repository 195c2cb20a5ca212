"""The real settings, cut off from any real pool. ECOLINK_TEST_DATABASE_URL picks PostgreSQL."""

import atexit
import os
import shutil
import tempfile

_home = tempfile.mkdtemp(prefix="ecolink-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
for _name in [name for name in os.environ if name.startswith("ECOLINK_")]:
    if not _name.startswith("ECOLINK_TEST_"):
        del os.environ[_name]
os.environ.pop("DEEPSEEK_API_KEY", None)
os.environ.update(
    ECOLINK_HOME=_home,
    ECOLINK_LANGUAGE="en",
    ECOLINK_SEARCH_MODEL="off",
    ECOLINK_TOKEN="test-token",
    ECOLINK_DATABASE_URL=os.environ.get("ECOLINK_TEST_DATABASE_URL", ""),
    DSH_HOME=f"{_home}/dsh",
)

from ecolink_site.settings import *  # noqa: E402, F403
from ecolink_site.settings import DATABASES  # noqa: E402

if not os.environ["ECOLINK_DATABASE_URL"]:
    # A file rather than memory, so that threads and locks behave as they do for users.
    DATABASES["default"]["TEST"] = {"NAME": f"{_home}/test.sqlite3"}
