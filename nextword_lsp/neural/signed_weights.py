"""Rewrite a converted graph with signed weights, whose kernel is faster on the processors where it is exact.

On x86 without VNNI that kernel adds pairs of products in 16 bits, which saturate. The installed graph is
therefore unsigned, and each machine decides when it packs the weights.
"""

import shutil
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from nextword_lsp.neural.graph import BLOCK_SIZE, QUANTIZED_MATMUL, build_model
from nextword_lsp.neural.store import GRAPH, WEIGHTS


def is_signed_kernel_exact() -> bool:
    """Multiply the largest inputs by the largest weights, for one row and for several."""
    weights = numpy_helper.from_array(np.full((BLOCK_SIZE, BLOCK_SIZE), 127, np.int8), "weights")
    scale = numpy_helper.from_array(np.array(1 / 127, np.float32), "scale")
    node = helper.make_node(
        QUANTIZED_MATMUL, ["input", "weights", "scale"], ["output"], domain="com.microsoft"
    )
    source, result = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in ("input", "output")
    )
    model = build_model(helper.make_graph([node], "check", [source], [result], [weights, scale]))
    session = onnxruntime.InferenceSession(model.SerializeToString(), providers=["CPUExecutionProvider"])
    inputs = [np.ones((row_count, BLOCK_SIZE), np.float32) for row_count in (1, 8)]
    return all(np.allclose(session.run(None, {"input": rows})[0], BLOCK_SIZE, rtol=1e-3) for rows in inputs)


def write_signed_graph(source_directory: Path, output_directory: Path) -> None:
    """Copy a graph and its weights, with each uint8 weight of zero point 128 as the equal int8."""
    model = onnx.load(source_directory / GRAPH, load_external_data=False)
    tensors = {tensor.name: tensor for tensor in model.graph.initializer}
    with shutil.copyfile(source_directory / WEIGHTS, output_directory / WEIGHTS).open("r+b") as file:
        for node in model.graph.node:
            if node.op_type == QUANTIZED_MATMUL:
                tensor = tensors[node.input[1]]
                location = {entry.key: entry.value for entry in tensor.external_data}
                file.seek(int(location["offset"]))
                values = np.frombuffer(file.read(int(location["length"])), np.uint8)
                file.seek(int(location["offset"]))
                file.write((values ^ 0x80).tobytes())
                tensor.data_type = TensorProto.INT8
                del node.input[3]  # The zero point.
    onnx.save(model, output_directory / GRAPH)
