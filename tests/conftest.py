import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

# The matrices are small, and each core has a test process: idle threads would only spin.
# These are read when NumPy loads, here and in every process that a test starts.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", POLARS_MAX_THREADS="1")

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True)
settings.load_profile("quick")


def pytest_collection_finish():
    gc.freeze()  # or each full collection would walk all the libraries again


@pytest.fixture(scope="session")
def data_dir():
    """The folder of public tables, which the repository does not ship."""
    folder = os.environ.get("MONOGRADE_DATA")
    if not folder:
        pytest.skip("set MONOGRADE_DATA to the folder of public tables")
    return Path(folder).resolve()
