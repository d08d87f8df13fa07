import gc
import os
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings

# The matrices are small, and each core has a test process: idle threads would only spin.
# These are read when the libraries load, here and in every process that a test starts.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", POLARS_MAX_THREADS="1")

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True)
settings.load_profile("quick")


def pytest_xdist_auto_num_workers():
    return os.cpu_count() + 1  # one can work while another waits for a page or a database


def pytest_collection_finish():
    gc.freeze()  # or each full collection would walk all the libraries again


@pytest.fixture(scope="session")
def fits_folder():
    with TemporaryDirectory() as folder:
        yield folder


@pytest.fixture(scope="module", autouse=True)
def fits(request, fits_folder):
    """The tests of the models and the learner make every fit anew. The others share theirs."""
    from tests.sharing import shared_fits  # it loads NumPy

    anew = request.path.parent.name in ("models", "learning")
    with nullcontext() if anew else shared_fits(fits_folder):
        yield


@pytest.fixture(scope="session")
def data_dir():
    """The folder of public tables, which the repository does not ship."""
    folder = os.environ.get("MONOGRADE_DATA")
    if not folder:
        pytest.skip("set MONOGRADE_DATA to the folder of public tables")
    return Path(folder).resolve()
