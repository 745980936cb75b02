import os

import pytest

# Faults that marking would turn into a review should fail a test instead.
os.environ.setdefault("GRADER_DEBUG", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))
