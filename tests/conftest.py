import gc
import os

gc.set_threshold(50_000)  # at the default, imports set off many collections of everything
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"

import pytest  # noqa: E402
from hypothesis import settings  # noqa: E402

pytest.register_assert_rewrite("support")
pytest_plugins = ["study_fixtures"]

from relatum.core import loaded  # noqa: E402
from relatum.core.loading import Activity  # noqa: E402
from support import Project  # noqa: E402

# A job may set a variable and an audit hook for good. Here they would slow every later test.
loaded.isolate_numba_cache, loaded.activity = lambda: None, Activity

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """xdist hands out whole files in this order, so the long ones start first."""
    items.sort(key=lambda item: item.get_closest_marker("long") is None)
    gc.freeze()  # the libraries stay to the end


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "my project", warm=True)
