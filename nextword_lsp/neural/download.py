"""Download a checkpoint from the Hugging Face hub. The only module that uses the network.

The hub's client supplies the address and the credentials. Its own download functions are not used, because
they have requests without a timeout, and threads that cannot be cancelled.
"""

import json
import time
from collections.abc import Callable
from pathlib import Path

import httpx2
from huggingface_hub import get_token, hf_hub_url
from huggingface_hub.errors import HFValidationError

from nextword_lsp.errors import NextwordError
from nextword_lsp.neural.checkpoint import CONFIG, WEIGHT_FILES, read_manifest
from nextword_lsp.neural.store import DEFAULT_MODEL, LARGER_MODEL, TOKENIZER

PINNED_REVISIONS = {
    DEFAULT_MODEL: "93efa2f097d58c2a74874c7e644dbc9b0cee75a2",
    LARGER_MODEL: "f8027fd0eaeea54caa13c31d31b9fdc459c38b49",
}
# For each attempt at one file: the delay before it, and how long the hub may send nothing, in seconds.
ATTEMPTS = ((0, 10), (1, 20), (3, 30), (8, 60))
_REPORT_INTERVAL_SECONDS = 2


def download_checkpoint(name: str, directory: Path, report: Callable[[str], None]) -> None:
    """Download the model `name` into `directory`. An unsupported one is refused before its weights."""

    def fetch_file(filename: str) -> bool:
        url = hf_hub_url(name, filename, revision=PINNED_REVISIONS.get(name))
        return _download_file(url, directory / filename, lambda step: report(f"Downloading {name}: {step}"))

    directory.mkdir()
    report(f"Downloading {name}")
    try:
        if not fetch_file(CONFIG):
            raise HFValidationError
        fetch_file(TOKENIZER)
        read_manifest(directory, name)
        if not fetch_file("model.safetensors") and fetch_file(index := "model.safetensors.index.json"):
            for shard in sorted(set(json.loads((directory / index).read_bytes())["weight_map"].values())):
                if Path(shard).full_match(WEIGHT_FILES):
                    fetch_file(shard)
    except HFValidationError as error:
        raise NextwordError(f"{name} is neither a directory nor a public model on huggingface.co") from error
    except httpx2.HTTPError as error:
        raise NextwordError(
            f"could not download {name} ({_describe_error(error)}). Check the network and try again, "
            "or give a directory that holds the model."
        ) from error


def _download_file(url: str, path: Path, report: Callable[[str], None]) -> bool:
    """Return False if the hub has no such file. A transient failure is retried from the last byte."""
    for delay_seconds, timeout_seconds in ATTEMPTS:
        time.sleep(delay_seconds)
        try:
            return _resume_download(url, path, timeout_seconds, report)
        except httpx2.HTTPError as error:
            failure = error
            report(f"attempt failed ({_describe_error(error)})")
    raise failure


def _resume_download(url: str, path: Path, timeout_seconds: float, report: Callable[[str], None]) -> bool:
    headers = {"Accept-Encoding": "identity"}
    if token := get_token():
        headers["Authorization"] = f"Bearer {token}"
    if path.exists():
        headers["Range"] = f"bytes={path.stat().st_size}-"
    with httpx2.stream(
        "GET", url, headers=headers, timeout=timeout_seconds, follow_redirects=True
    ) as response:
        if response.status_code in (401, 403, 404):
            return False
        response.raise_for_status()
        last_report_time = time.monotonic()
        with path.open("ab" if response.status_code == httpx2.codes.PARTIAL_CONTENT else "wb") as file:
            for chunk in response.iter_bytes():
                file.write(chunk)
                if time.monotonic() - last_report_time > _REPORT_INTERVAL_SECONDS:
                    last_report_time = time.monotonic()
                    report(f"{file.tell() / 1e6:.0f} MB")
    return True


def _describe_error(error: httpx2.HTTPError) -> str:
    if isinstance(error, httpx2.HTTPStatusError):
        return f"HTTP {error.response.status_code}"
    return str(error) or type(error).__name__
