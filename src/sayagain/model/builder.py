"""A small vocabulary for writing ONNX graphs, with layers in int8 or float32."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from sayagain.arrays import Floats

# Seven bits: processors with AVX2 but no VNNI add pairs of products in 16 bits, and eight-bit
# weights would overflow there. So every machine computes the same thing.
WEIGHT_LIMIT = 63

_FLOAT = onnx.TensorProto.FLOAT
_CONTRIB = {"DynamicQuantizeMatMul", "FusedMatMul"}

Operand = str | NDArray[Any]
"""The name of a value in the graph, or a constant."""


def ints(*values: int) -> NDArray[np.int64]:
    return np.array(values, np.int64)


def quantise(matrix: Floats, limit: int = WEIGHT_LIMIT) -> tuple[NDArray[np.int8], Floats]:
    """Integers and one scale for each column, whose product is close to `matrix`."""
    scales = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / limit
    return np.rint(matrix / scales).astype(np.int8), scales


class Builder:
    """Collects nodes; each call returns the name of the value that it computes."""

    def __init__(self, *, quantised: bool) -> None:
        self.quantised = quantised
        self._graph = onnx.GraphProto(name="sayagain")

    def input(self, name: str, dtype: type[np.generic], shape: Sequence[int | str]) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._graph.input.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def constant(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        name = f"c{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(operand, name))
        return name

    def op(self, kind: str, *operands: Operand, **attributes: Any) -> str:
        return self._node(kind, operands, 1, attributes)[0]

    def split(self, value: str, parts: int) -> list[str]:
        """Cut along the first axis into equal parts."""
        return self._node("Split", [value], parts, {"axis": 0, "num_outputs": parts})

    def linear(self, value: str, matrix: Floats, bias: Floats) -> str:
        if not self.quantised:
            return self.op("Add", self.op("MatMul", value, matrix), bias)
        return self.op("DynamicQuantizeMatMul", value, *quantise(matrix), "", bias)

    def look_up(self, table: Floats, *indices: str) -> list[str]:
        """Rows of one stored table, for each of several lists of row numbers."""
        if not self.quantised:
            stored = self.constant(table)
            return [self.op("Gather", stored, index) for index in indices]
        integers, scales = quantise(table.T, limit=127)
        stored, scale = self.constant(integers.T), self.constant(scales[:, None])
        rows = [self.op("Cast", self.op("Gather", stored, index), to=_FLOAT) for index in indices]
        return [
            self.op("Mul", row, self.op("Gather", scale, index))
            for row, index in zip(rows, indices, strict=True)
        ]

    def finish(self, outputs: Mapping[str, str]) -> bytes:
        """The serialised model, with the given values under the given public names."""
        for name, value in outputs.items():
            for node in self._graph.node:
                for names in (node.input, node.output):
                    names[:] = [name if old == value else old for old in names]
            self._graph.output.append(helper.make_tensor_value_info(name, _FLOAT, None))
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(self._graph, opset_imports=opsets, ir_version=9)
        return bytes(model.SerializeToString())

    def _node(
        self, kind: str, operands: Sequence[Operand], outputs: int, attributes: dict[str, Any]
    ) -> list[str]:
        names = [f"v{len(self._graph.node)}_{i}" for i in range(outputs)]
        inputs = [self.constant(operand) for operand in operands]
        domain = "com.microsoft" if kind in _CONTRIB else None
        self._graph.node.append(helper.make_node(kind, inputs, names, domain=domain, **attributes))
        return names
