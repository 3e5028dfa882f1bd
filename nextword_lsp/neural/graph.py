"""Write a Llama checkpoint as an ONNX graph with 8-bit weights.

One forward pass adds `new` tokens to a key-value cache, after which `used` of its slots are filled.

    tokens            (1, new)
    cos, sin          (new, head_size / 2)                 each token's rotary angles
    bias              (1, 1, new, used)                    0 where a token may attend, -1e30 elsewhere
    wanted            (rows,)                              the indices of the tokens that need logits
    keys.L, values.L  (1, key_heads, capacity, head_size)  layer L's cache; `.next` is the same buffer
    -> logits         (1, rows, vocabulary)                up to a constant in each row

Positions and visibility are inputs, so slots may lie in any order and hold a tree, not only a sequence.
"""

from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import GraphProto, ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from nextword_lsp.errors import NextwordError
from nextword_lsp.neural.checkpoint import Weights
from nextword_lsp.neural.store import GRAPH, WEIGHTS, Manifest

BLOCK_SIZE = 64
QUANTIZED_MATMUL = "DynamicQuantizeMatMul"
_CONTRIB = "com.microsoft"
# onnxruntime maps each tensor from the file; ONNX recommends page-aligned offsets for that.
_ALIGNMENT = 4096


def write_graph(weights: Weights, manifest: Manifest, directory: Path) -> None:
    widths = manifest.width, manifest.inner_width, manifest.heads * manifest.head_size
    if any(width % BLOCK_SIZE for width in widths):
        raise NextwordError(
            f"{manifest.name} is not supported: its layer widths are not multiples of {BLOCK_SIZE}"
        )
    with (directory / WEIGHTS).open("wb") as file:
        graph = _LlamaGraphBuilder(weights, manifest, file)
        graph.build_graph()
    model = build_model(helper.make_graph(graph.nodes, "llama", graph.inputs, graph.outputs, graph.tensors))
    (directory / GRAPH).write_bytes(model.SerializeToString())


def build_model(graph: GraphProto) -> ModelProto:
    operator_sets = [helper.make_opsetid("", 21), helper.make_opsetid(_CONTRIB, 1)]
    return helper.make_model(graph, opset_imports=operator_sets, ir_version=10)


class _LlamaGraphBuilder:
    """Builds the ONNX graph of a Llama model, node by node."""

    def __init__(self, weights: Weights, manifest: Manifest, file: BinaryIO) -> None:
        self.weights, self.manifest, self.file = weights, manifest, file
        self.nodes: list[NodeProto] = []
        self.tensors: list[TensorProto] = []
        self.inputs: list[ValueInfoProto] = []
        self.outputs: list[ValueInfoProto] = []
        self.rotation = self.add_constant(_build_rotation_matrix())

    def build_graph(self) -> None:
        manifest = self.manifest
        self.add_input("tokens", TensorProto.INT64, 1, "new")
        self.add_input("cos", TensorProto.FLOAT, "new", manifest.head_size // 2)
        self.add_input("sin", TensorProto.FLOAT, "new", manifest.head_size // 2)
        self.add_input("bias", TensorProto.FLOAT, 1, 1, "new", "used")
        self.add_input("wanted", TensorProto.INT64, "rows")
        used = self.add_op("Cast", self.add_op("Shape", "bias", start=3), to=TensorProto.INT32)
        self.add_node("Squeeze", [used], ["used"])
        self.add_node("Sub", [used, self.add_constant(np.ones(1, np.int32))], ["last_slot"])
        # Given one position, RotaryEmbedding counts up from it: token i gets row i of cos and sin.
        self.add_node("Identity", [self.add_constant(np.zeros(1, np.int64))], ["first_angle"])

        embeddings = self.weights.read_tensor("model.embed_tokens", manifest.tokens, manifest.width)
        rows = self.add_op("Gather", self.add_external_tensor(embeddings.astype(np.float16)), "tokens")
        hidden = self.add_op("Cast", rows, to=TensorProto.FLOAT)
        for layer in range(manifest.layers):
            hidden = self.add_op("Add", hidden, self.add_attention(hidden, layer))
            hidden = self.add_op("Add", hidden, self.add_feed_forward(hidden, layer))
        hidden = self.add_rms_norm(self.add_op("Gather", hidden, "wanted", axis=1), "model.norm")
        is_tied = "lm_head" not in self.weights
        head = embeddings if is_tied else self.weights.read_tensor("lm_head", manifest.tokens, manifest.width)
        # Softmax is shift-invariant, so subtract the mean row to save quantization range.
        self.add_node("Identity", [self.add_quantized_matmul(hidden, head - head.mean(axis=0))], ["logits"])
        self.outputs.append(helper.make_tensor_value_info("logits", TensorProto.FLOAT, None))

    def add_attention(self, hidden: str, layer: int) -> str:
        manifest, name = self.manifest, f"model.layers.{layer}"
        query_width, key_width = manifest.heads * manifest.head_size, manifest.key_heads * manifest.head_size
        normalized = self.add_rms_norm(hidden, f"{name}.input_layernorm")
        widths = {"q_proj": query_width, "k_proj": key_width, "v_proj": key_width}
        query, key, value = self.add_projections(normalized, f"{name}.self_attn", widths)
        buffers = [f"keys.{layer}", f"values.{layer}"]
        for buffer in buffers:
            self.add_input(buffer, TensorProto.FLOAT, 1, manifest.key_heads, "capacity", manifest.head_size)
            self.outputs.append(helper.make_tensor_value_info(f"{buffer}.next", TensorProto.FLOAT, None))
        query, key = self.add_rotary_embedding(query), self.add_rotary_embedding(key)
        self.add_node(
            "GroupQueryAttention",
            [query, key, value, *buffers, "last_slot", "used", "", "", "", "bias"],
            [f"attended.{layer}", *(f"{buffer}.next" for buffer in buffers)],
            domain=_CONTRIB,
            num_heads=manifest.heads,
            kv_num_heads=manifest.key_heads,
        )
        output = self.weights.read_tensor(f"{name}.self_attn.o_proj", manifest.width, query_width)
        return self.add_quantized_matmul(f"attended.{layer}", output)

    def add_feed_forward(self, hidden: str, layer: int) -> str:
        manifest, name = self.manifest, f"model.layers.{layer}"
        normalized = self.add_rms_norm(hidden, f"{name}.post_attention_layernorm")
        widths = {"gate_proj": manifest.inner_width, "up_proj": manifest.inner_width}
        gate, up = self.add_projections(normalized, f"{name}.mlp", widths)
        gated = self.add_op("Mul", self.add_op("Mul", gate, self.add_op("Sigmoid", gate)), up)
        # Row norms differ greatly here, and all tokens of a pass share one 8-bit scale, so normalize rows.
        norms = self.add_op("ReduceL2", gated, self.add_constant(np.array([-1], np.int64)))
        norms = self.add_op("Add", norms, self.add_constant(np.array(1e-12, np.float32)))
        down = self.weights.read_tensor(f"{name}.mlp.down_proj", manifest.width, manifest.inner_width)
        return self.add_op("Mul", self.add_quantized_matmul(self.add_op("Div", gated, norms), down), norms)

    def add_rotary_embedding(self, heads: str) -> str:
        return self.add_op("RotaryEmbedding", heads, "first_angle", "cos", "sin", domain=_CONTRIB)

    def add_rms_norm(self, hidden: str, layer: str) -> str:
        gains = self.add_constant(self.weights.read_tensor(layer, self.manifest.width))
        return self.add_op("SimplifiedLayerNormalization", hidden, gains, epsilon=self.manifest.norm_epsilon)

    def add_projections(self, hidden: str, module: str, widths: dict[str, int]) -> list[str]:
        """Add the linear layers `widths` of one input, fused into one matrix product."""
        layers = {f"{module}.{part}": width for part, width in widths.items()}
        matrices = [
            self.weights.read_tensor(layer, width, self.manifest.width) for layer, width in layers.items()
        ]
        product = self.add_quantized_matmul(hidden, np.concatenate(matrices))
        sizes = self.add_constant(np.array(list(layers.values()), np.int64))
        self.add_node("Split", [product, sizes], list(layers), axis=2)
        return list(layers)

    def add_quantized_matmul(self, hidden: str, matrix: NDArray[np.float32]) -> str:
        """hidden @ matrix.T in 8-bit integers, for a matrix of shape (outputs, inputs).

        Outlier features would take the whole 8-bit range. Rotating each block of features by an orthogonal
        matrix, in both operands, spreads the outliers and preserves the product.
        """
        blocks = self.add_op("Reshape", hidden, self.add_constant(np.array([-1, BLOCK_SIZE], np.int64)))
        rows = self.add_constant(np.array([1, -1, matrix.shape[1]], np.int64))
        rotated = self.add_op("Reshape", self.add_op("MatMul", blocks, self.rotation), rows)
        matrix = (matrix.reshape(-1, BLOCK_SIZE) @ _build_rotation_matrix()).reshape(matrix.shape)
        scales = np.maximum(np.abs(matrix).max(axis=1) / 127, np.finfo(np.float32).tiny)
        # Unsigned, which is exact on every processor. See `signed_weights`.
        quantized_values = (np.rint(matrix / scales[:, None]) + 128).astype(np.uint8)
        tensors = self.add_external_tensor(quantized_values.T), self.add_external_tensor(scales)
        zero_point = self.add_constant(np.array(128, np.uint8))
        return self.add_op(QUANTIZED_MATMUL, rotated, *tensors, zero_point, domain=_CONTRIB)

    def add_external_tensor(self, array: NDArray[Any]) -> str:
        self.file.write(bytes(-self.file.tell() % _ALIGNMENT))
        tensor = TensorProto(
            name=f"tensor.{len(self.tensors)}",
            dims=array.shape,
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=TensorProto.EXTERNAL,
        )
        for key, value in {"location": WEIGHTS, "offset": self.file.tell(), "length": array.nbytes}.items():
            tensor.external_data.add(key=key, value=str(value))
        self.file.write(array.tobytes())
        self.tensors.append(tensor)
        return tensor.name

    def add_constant(self, array: NDArray[Any]) -> str:
        self.tensors.append(numpy_helper.from_array(array, f"tensor.{len(self.tensors)}"))
        return self.tensors[-1].name

    def add_input(self, name: str, data_type: int, *dimensions: int | str) -> None:
        self.inputs.append(helper.make_tensor_value_info(name, data_type, dimensions))

    def add_op(self, op_type: str, *inputs: str, **attributes: Any) -> str:
        output = f"{op_type}.{len(self.nodes)}"
        self.add_node(op_type, list(inputs), [output], **attributes)
        return output

    def add_node(self, op_type: str, inputs: list[str], outputs: list[str], **attributes: Any) -> None:
        self.nodes.append(helper.make_node(op_type, inputs, outputs, **attributes))


@cache
def _build_rotation_matrix() -> NDArray[np.float32]:
    """An orthogonal matrix of order BLOCK_SIZE: a Hadamard matrix with random row signs."""
    hadamard = np.ones((1, 1))
    while len(hadamard) < BLOCK_SIZE:
        hadamard = np.block([[hadamard, hadamard], [hadamard, -hadamard]])
    signs = np.random.default_rng(0).choice([-1, 1], (BLOCK_SIZE, 1))
    return np.asarray(signs * hadamard / np.sqrt(BLOCK_SIZE), np.float32)
