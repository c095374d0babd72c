import os

import platformdirs
import pytest

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("DISFL_CACHE", str(platformdirs.user_cache_path("disfl-stream") / "tests"))


@pytest.fixture(autouse=True, scope="session")
def base_model():
    """`auto` means the same model on every machine."""
    from disfl_stream.acoustic.whisper.loading import load_engine
    from disfl_stream.acoustic.whisper.sizing import remember_size

    remember_size("cpu", "base")
    load_engine("auto", ["en"])  # so that no test sees its download


@pytest.fixture(autouse=True)
def private_configuration(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's secret."""
    monkeypatch.delenv("DISFL_SECRET", raising=False)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.getbasetemp() / "config"))
