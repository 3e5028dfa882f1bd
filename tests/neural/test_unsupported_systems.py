"""Where onnxruntime has no wheel, the status says so, and advises no command that would fail."""

from types import SimpleNamespace

import pytest

from nextword_lsp.neural import get_status, store


@pytest.mark.parametrize(
    ("python", "macos", "machine", "libc", "expected"),
    [
        ((3, 15), "", "x86_64", "glibc", "reinstall nextword-lsp on Python 3.14"),
        ((3, 14), "15.1", "x86_64", "", "Intel Macs"),
        ((3, 14), "13.6", "arm64", "", "macOS before 14"),
        ((3, 14), "", "x86_64", "musl", "musl"),
    ],
)
def test_the_status_names_the_unsupported_system(monkeypatch, python, macos, machine, libc, expected):
    monkeypatch.setattr(store, "find_spec", lambda _: None)
    monkeypatch.setattr(store, "sys", SimpleNamespace(version_info=python))
    monkeypatch.setattr("platform.mac_ver", lambda: (macos,))
    monkeypatch.setattr("platform.machine", lambda: machine)
    monkeypatch.setattr("platform.libc_ver", lambda: (libc,))
    assert not get_status().is_ready and expected in get_status().description
    assert "pip install" not in get_status().description
