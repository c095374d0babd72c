import os

import pytest

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(autouse=True)
def private_configuration(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's secret."""
    monkeypatch.delenv("DISFL_SECRET", raising=False)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.getbasetemp() / "config"))
