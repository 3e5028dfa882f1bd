"""Run the converted graph over a key-value cache that is updated in place."""

import os
import platform
import shutil
import tempfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nextword_lsp.neural.store import GRAPH, WEIGHTS, Manifest

# onnxruntime's Privacy.md: only this variable, set before it starts, disables the telemetry uploader.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

type Floats = NDArray[np.float32]
_MASKED_BIAS = np.float32(-1e30)
_MIN_CORES_FOR_TWO_THREADS = 4  # A second thread saves 25% of a pass, but stalls on a busy machine.
_PACKED_PREFIX, _PACKING_VERSION = "packed-", 2


class Network:
    """An onnxruntime session whose weights are mapped from disk, so that all editors share one copy."""

    def __init__(self, directory: Path) -> None:
        self.manifest = Manifest.load(directory)
        onnxruntime.disable_telemetry_events()
        # Packed weights suit only the processor and the release that packed them.
        machine = onnxruntime.__version__, platform.machine(), np.show_config("dicts")["SIMD Extensions"]
        checksum = zlib.crc32(repr(machine).encode())
        packed_directory = directory / f"{_PACKED_PREFIX}{_PACKING_VERSION}-{checksum:08x}"
        if not packed_directory.exists():
            with suppress(Exception):  # On a full or read-only disk the weights are packed in memory instead.
                _pack_weights(directory, packed_directory)
        self.session = _create_session(
            (packed_directory if packed_directory.exists() else directory) / GRAPH, _create_options()
        )


def _pack_weights(directory: Path, packed_directory: Path) -> None:
    """Save the weights in the layout that the matrix products use, replacing any earlier packed copy."""
    from nextword_lsp.neural.signed_weights import is_signed_kernel_exact, write_signed_graph

    for old in directory.glob(f"{_PACKED_PREFIX}*"):
        shutil.rmtree(old, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=directory, ignore_cleanup_errors=True) as temp_directory:
        (output_directory := Path(temp_directory, "output")).mkdir()
        if is_signed := is_signed_kernel_exact():
            write_signed_graph(directory, Path(temp_directory))
        options = _create_options()
        options.optimized_model_filepath = str(output_directory / GRAPH)
        options.add_session_config_entry("session.optimized_model_external_initializers_file_name", WEIGHTS)
        options.add_session_config_entry("session.save_external_prepacked_constant_initializers", "1")
        _create_session(Path(temp_directory if is_signed else directory, GRAPH), options)
        output_directory.rename(packed_directory)


def _create_options() -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 2 if (os.process_cpu_count() or 1) >= _MIN_CORES_FOR_TWO_THREADS else 1
    options.inter_op_num_threads = 1
    # Otherwise the thread pool busy-waits after each pass.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.log_severity_level = 4
    # A memory pattern is cached for each input shape, and ours differ on every pass.
    options.enable_mem_pattern = False
    return options


def _create_session(graph: Path, options: onnxruntime.SessionOptions) -> onnxruntime.InferenceSession:
    return onnxruntime.InferenceSession(str(graph), options, ["CPUExecutionProvider"])


class KeyValueCache:
    """Keys and values by slot. A slot's index is independent of its token's position."""

    def __init__(self, network: Network, capacity: int) -> None:
        manifest = network.manifest
        self._session = network.session
        self._frequencies = manifest.rope_theta ** -(np.arange(0, manifest.head_size, 2) / manifest.head_size)
        # (keys or values, layer, batch of one, head, slot, feature)
        self._slots = np.zeros(
            (2, manifest.layers, 1, manifest.key_heads, capacity, manifest.head_size), np.float32
        )
        self._binding = self._session.io_binding()
        for kind, layers in zip(("keys", "values"), self._slots, strict=True):
            for layer, array in enumerate(layers):
                buffer = onnxruntime.OrtValue.ortvalue_from_numpy(array)
                self._binding.bind_ortvalue_input(f"{kind}.{layer}", buffer)
                self._binding.bind_ortvalue_output(f"{kind}.{layer}.next", buffer)
        self._vocabulary_size = manifest.tokens

    def run_forward_pass(
        self,
        token_ids: Sequence[int],
        positions: Sequence[int],
        attention_mask: NDArray[np.bool_],
        output_indices: Sequence[int],
    ) -> Floats:
        """Return the logits at `output_indices`. The tokens fill the last slots of `attention_mask`."""
        angles = np.outer(positions, self._frequencies)
        inputs = {
            "tokens": np.array([token_ids], np.int64),
            "cos": np.cos(angles).astype(np.float32),
            "sin": np.sin(angles).astype(np.float32),
            "bias": np.where(attention_mask, np.float32(0), _MASKED_BIAS)[None, None],
            "wanted": np.array(output_indices, np.int64),
        }
        for name, array in inputs.items():
            self._binding.bind_cpu_input(name, array)
        logits = np.empty((len(output_indices), self._vocabulary_size), np.float32)
        self._binding.bind_output("logits", "cpu", 0, np.float32, (1, *logits.shape), logits.ctypes.data)
        self._session.run_with_iobinding(self._binding)
        return logits

    def copy_slot(self, source: int, target: int) -> None:
        self._slots[..., target, :] = self._slots[..., source, :]

    def get_keys(self, slot: int) -> Floats:
        return self._slots[0, ..., slot, :].copy()

    def set_keys(self, slot: int, keys: Floats, position: int) -> None:
        """Store `keys`, which were computed at position 0, rotated to `position`."""
        cos, sin = np.cos(position * self._frequencies), np.sin(position * self._frequencies)
        real, imaginary = np.split(keys, 2, axis=-1)
        rotated = (real * cos - imaginary * sin, imaginary * cos + real * sin)
        self._slots[0, ..., slot, :] = np.concatenate(rotated, axis=-1)
