import signal
from pathlib import Path

import pytest

from nextword_lsp.config import get_block_list_path

SHARED_DIRECTORY = Path(__file__).parents[2] / "shared"

# A background job ignores SIGINT, and the processes that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def isolate_config_directory(tmp_path_factory, monkeypatch):
    """No test reads or writes the developer's block list."""
    directory = tmp_path_factory.mktemp("config")
    for name in ("XDG_CONFIG_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(directory))
    assert get_block_list_path().is_relative_to(directory), "platformdirs is too old to be redirected"
    return directory


@pytest.fixture
def shared():
    if not SHARED_DIRECTORY.is_dir():
        pytest.skip("needs the corpus and reference files in ../shared")
    return SHARED_DIRECTORY
