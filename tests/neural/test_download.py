"""Downloading a checkpoint, against a local mock of the hub."""

import json
import os
import subprocess
import sys
import threading

import pytest
from support.local_server import reserve_closed_port, serve_http
from support.tiny_neural import set_cache_directory, write_checkpoint

from nextword_lsp import NextwordError
from nextword_lsp.neural import download, get_status
from nextword_lsp.neural.install import install_model
from nextword_lsp.neural.store import DEFAULT_MODEL, LARGER_MODEL

WEIGHTS = "model.safetensors"


class MockHub:
    """Serves `files`. Each request for the weights first takes a fault from `faults`, if any is left."""

    def __init__(self, checkpoint):
        self.files = {path.name: path.read_bytes() for path in checkpoint.iterdir()}
        self.faults, self.paths, self.offsets = [], [], []
        self.is_stalled, self.is_released = threading.Event(), threading.Event()

    def handle_get(self, request):
        self.paths.append(request.path)
        name = request.path.rpartition("/")[2]
        if name not in self.files:
            return request.send_content(b"", 404)
        offset = int(request.headers.get("Range", "bytes=0-")[6:-1])
        fault = self.faults.pop(0) if name == WEIGHTS and self.faults else None
        if isinstance(fault, int):
            return request.send_content(b"", fault)
        self.offsets.append(offset)
        content = self.files[name][0 if fault == "no ranges" else offset :]
        status = 206 if offset and fault != "no ranges" else 200
        if fault != "no headers":
            request.send_content(
                content[:1000] if fault in ("cut", "stall") else content, status, len(content)
            )
        if fault in ("stall", "no headers"):
            self.is_stalled.set()
            self.is_released.wait()
        return None


@pytest.fixture
def hub(monkeypatch, tmp_path):
    set_cache_directory(monkeypatch, tmp_path / "cache")
    monkeypatch.setattr(download, "ATTEMPTS", ((0, 1),) * len(download.ATTEMPTS))
    mock = MockHub(write_checkpoint(tmp_path / "hub"))
    with serve_http(mock.handle_get) as mock.url:
        use_endpoint(monkeypatch, mock.url)
        yield mock
        mock.is_released.set()


def use_endpoint(monkeypatch, url):
    monkeypatch.setenv("HF_ENDPOINT", url)
    monkeypatch.setattr(
        "huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE",
        url + "/{repo_id}/resolve/{revision}/{filename}",
    )


def list_files(directory):
    return sorted(path.name for path in directory.rglob("*") if path.is_file())


def test_a_recommended_model_is_fetched_at_its_pinned_revision_and_only_its_conversion_is_kept(hub, tmp_path):
    install_model(DEFAULT_MODEL, print)
    assert {path.split("/")[-2] for path in hub.paths} == {download.PINNED_REVISIONS[DEFAULT_MODEL]}
    assert get_status().is_ready and DEFAULT_MODEL in get_status().description
    assert get_status().languages == ["en", "es"]
    assert set(list_files(tmp_path / "cache")) == {
        "manifest.json",
        "model.onnx",
        "tokenizer.json",
        "weights.bin",
    }


@pytest.mark.parametrize(
    "faults",
    [[429], [500, 502, 503], ["cut", "cut"], ["cut", "no ranges"], ["stall"], ["no headers"]],
    ids=str,
)
def test_a_transient_fault_is_retried_and_the_file_is_exact(hub, tmp_path, faults):
    hub.faults = [*faults]
    download.download_checkpoint("some/model", tmp_path / "download", print)
    assert (tmp_path / "download" / WEIGHTS).read_bytes() == hub.files[WEIGHTS]
    assert max(hub.offsets) == 1000 * sum(fault in ("cut", "stall") for fault in faults)


@pytest.mark.parametrize(("fault", "cause"), [(503, "HTTP 503"), ("no headers", "timed out")])
def test_a_permanent_fault_is_named_and_leaves_no_file(hub, tmp_path, fault, cause):
    hub.faults = [fault] * len(download.ATTEMPTS)
    with pytest.raises(NextwordError, match=f"could not download some/model .*{cause}"):
        install_model("some/model", print)
    assert list_files(tmp_path / "cache") == []


@pytest.mark.parametrize(
    ("name", "pass_seconds", "is_recommended"),
    [(DEFAULT_MODEL, 0.008, True), (DEFAULT_MODEL, 0.02, False), ("some/model", 0.008, False)],
)
def test_the_larger_model_is_recommended_last_on_a_fast_machine(
    hub, monkeypatch, name, pass_seconds, is_recommended
):
    monkeypatch.setattr("nextword_lsp.neural.predictor.repeat", lambda *_, **__: [pass_seconds])
    lines = []
    install_model(name, lines.append)
    assert (LARGER_MODEL in lines[-1]) == is_recommended


def test_an_unreachable_hub_is_named(hub, monkeypatch):
    with reserve_closed_port() as url, pytest.raises(NextwordError, match="Check the network"):
        use_endpoint(monkeypatch, url)
        install_model("some/model", print)


@pytest.mark.parametrize("name", ["absent/model", "not a name"])
def test_an_unknown_name_is_refused(hub, name):
    hub.files.clear()
    with pytest.raises(NextwordError, match="neither a directory nor a public model"):
        install_model(name, print)


def test_an_unsupported_model_is_refused_before_its_weights_are_fetched(hub):
    hub.files["config.json"] = b'{"model_type": "gpt2"}'
    with pytest.raises(NextwordError, match="its architecture is 'gpt2'"):
        install_model("some/model", print)
    assert not any(path.endswith(WEIGHTS) for path in hub.paths)


def test_shards_are_fetched_by_their_index_and_no_path_leaves_the_directory(hub):
    shard = "model-00001-of-00001.safetensors"
    hub.files[shard] = hub.files.pop(WEIGHTS)
    index = {"weight_map": {"first": shard, "second": f"../{shard}"}}
    hub.files["model.safetensors.index.json"] = json.dumps(index).encode()
    install_model("some/model", print)
    assert get_status().is_ready and sum(path.endswith(shard) for path in hub.paths) == 1


def test_cancelling_ends_a_stalled_download_without_a_further_request(hub, tmp_path):
    hub.faults = ["stall"]
    command = [sys.executable, "-m", "nextword_lsp", "neural", "install"]
    variables = os.environ | {"HF_HUB_ETAG_TIMEOUT": "1500000000"}
    with subprocess.Popen(command, env=variables, stderr=subprocess.PIPE, text=True) as child:
        assert hub.is_stalled.wait(60)
        child.terminate()
        output = child.communicate(timeout=60)[1]
    assert output.endswith("interrupted\n") and "attempt failed" not in output
    assert list_files(tmp_path / "cache") == []
