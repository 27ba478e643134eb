import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data_dir():
    """A folder of publishers' files, laid out like the download folder."""
    if not os.environ.get("CURVEZOO_DATA"):
        pytest.skip("set CURVEZOO_DATA to test on real data")
    return Path(os.environ["CURVEZOO_DATA"]).resolve()
