import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data_dir():
    """A folder of publishers' files, laid out like the download folder."""
    if not os.environ.get("CURVEZOO_DATA"):
        pytest.skip("set CURVEZOO_DATA to test on real data")
    return Path(os.environ["CURVEZOO_DATA"]).resolve()


@pytest.fixture(autouse=True)
def _own_folders(tmp_path_factory, monkeypatch):
    """No test touches the user's cache, downloads or journal."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
