import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data_dir():
    """The folder of public tables, which the repository does not ship."""
    folder = os.environ.get("MONOGRADE_DATA")
    if not folder:
        pytest.skip("set MONOGRADE_DATA to the folder of public tables")
    return Path(folder).resolve()
