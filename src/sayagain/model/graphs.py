"""Whisper's encoder and decoder as ONNX graphs that take any length.

Two things differ from the published network. Each attention over the audio also sees a few
constant entries that stand for the rest of the 30-second window (see `silence.py`). And the
decoder takes a tree of tokens, described by a mask, so that one call extends many hypotheses.

Keys and values have the shape (heads, positions, width / heads) throughout.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from sayagain.arrays import Floats, Indices
from sayagain.model.builder import Builder, ints
from sayagain.model.checkpoint import Checkpoint


class Memory(NamedTuple):
    """Constant entries for one attention layer. Each counts as `exp(log_count)` positions."""

    keys: Floats
    values: Floats
    log_counts: Floats  # (heads, 1, entries)


def build_encoder(
    checkpoint: Checkpoint, memories: Mapping[str, Memory] | None, *, quantised: bool
) -> bytes:
    """From `mel` (frames, bands), with frames even, to what the decoder's layers attend to.

    The outputs are `cross{layer}.keys`, `.values` and `.bias`. With no `memories` this is the
    published encoder, and it also gives its own layers' `self{layer}.keys` and `.values`.
    """
    net = _Layers(checkpoint, quantised=quantised)
    x = net.input("mel", np.float32, ["frames", checkpoint.bands])
    x = net.convolve(net.convolve(x, "encoder.conv1", stride=1), "encoder.conv2", stride=2)
    length = net.op("Shape", x, end=1)
    positions = net.op("Slice", checkpoint["encoder.embed_positions.weight"], ints(0), length)
    x = net.op("Add", x, positions)
    pads = net.op("Concat", ints(0, 0, 0, 0, 0), length, axis=0)
    outputs: dict[str, str] = {}

    def remember(name: str, keys: str, values: str) -> tuple[str, str, str]:
        if memories is None:
            return keys, values, net.op("Pad", np.zeros((checkpoint.heads, 1, 0), "f"), pads)
        memory = memories[name]
        return (
            net.op("Concat", memory.keys, keys, axis=1),
            net.op("Concat", memory.values, values, axis=1),
            net.op("Pad", memory.log_counts, pads),
        )

    for i in range(checkpoint.encoder_layers):
        layer = f"encoder.layers.{i}"
        normed = net.norm(x, f"{layer}.self_attn_layer_norm")
        queries, keys, values = net.project(normed, f"{layer}.self_attn", "qkv")
        if memories is None:
            outputs |= {f"self{i}.keys": keys, f"self{i}.values": values}
        x, _ = net.attend(x, f"{layer}.self_attn", queries, *remember(f"self{i}", keys, values))
        x = net.feed_forward(x, layer)
    x = net.norm(x, "encoder.layer_norm")
    for i in range(checkpoint.decoder_layers):
        cross = remember(f"cross{i}", *net.project(x, f"decoder.layers.{i}.encoder_attn", "kv"))
        outputs |= dict(zip(_cross_names(i), cross, strict=True))
    return net.finish(outputs)


def build_decoder(checkpoint: Checkpoint, common: Indices, *, quantised: bool) -> bytes:
    """Extend a tree of tokens.

    In: `tokens` and `positions` (new), an additive `mask` (new, past + new), the `rows` whose
    predictions are wanted, the `rare` tokens to predict besides the `common` ones,
    `past{layer}.keys` and `.values`, and the encoder's outputs.
    Out: `log_probs` (rows, common + rare), the `hidden` rows behind them, the alignment heads'
    mean `attention` (new, memory + audio positions), and
    the longer `present{layer}.keys` and `.values`.
    """
    net = _Layers(checkpoint, quantised=quantised)
    heads, depth = checkpoint.heads, checkpoint.width // checkpoint.heads
    tokens = net.input("tokens", np.int64, ["new"])
    positions = net.input("positions", np.int64, ["new"])
    mask = net.input("mask", np.float32, ["new", "all"])
    rows = net.input("rows", np.int64, ["rows"])
    rare = net.input("rare", np.int64, ["rare"])

    embedding = checkpoint["decoder.embed_tokens.weight"]
    x, rare_rows = net.look_up(embedding, tokens, rare)
    x = net.op("Add", x, net.op("Gather", checkpoint["decoder.embed_positions.weight"], positions))

    presents: dict[str, str] = {}
    aligned = []
    for i in range(checkpoint.decoder_layers):
        layer = f"decoder.layers.{i}"
        normed = net.norm(x, f"{layer}.self_attn_layer_norm")
        queries, *new = net.project(normed, f"{layer}.self_attn", "qkv")
        for part, value in zip(("keys", "values"), new, strict=True):
            past = net.input(f"past{i}.{part}", np.float32, [heads, "past", depth])
            presents[f"present{i}.{part}"] = net.op("Concat", past, value, axis=1)
        own = presents[f"present{i}.keys"], presents[f"present{i}.values"]
        x, _ = net.attend(x, f"{layer}.self_attn", queries, *own, mask)

        shapes: list[list[int | str]] = [[heads, "audio", depth] for _ in range(2)]
        shapes.append([heads, 1, "audio"])
        cross = [net.input(n, np.float32, s) for n, s in zip(_cross_names(i), shapes, strict=True)]
        normed = net.norm(x, f"{layer}.encoder_attn_layer_norm")
        (queries,) = net.project(normed, f"{layer}.encoder_attn", "q")
        x, weights = net.attend(x, f"{layer}.encoder_attn", queries, *cross)
        if chosen := [head for at, head in checkpoint.alignment_heads if at == i]:
            aligned.append(net.op("Gather", weights, ints(*chosen)))
        x = net.feed_forward(x, layer)

    x = net.norm(net.op("Gather", x, rows), "decoder.layer_norm")
    logits = net.linear(x, embedding[common].T, np.zeros(len(common), np.float32))
    logits = net.op("Concat", logits, net.op("FusedMatMul", x, rare_rows, transB=1), axis=1)
    attention = net.op("ReduceMean", net.op("Concat", *aligned, axis=0), ints(0), keepdims=0)
    log_probs = net.op("LogSoftmax", logits)
    return net.finish({"log_probs": log_probs, "hidden": x, "attention": attention, **presents})


def build_projection(checkpoint: Checkpoint, *, quantised: bool) -> bytes:
    """From the decoder's `hidden` rows to `log_probs` over the whole vocabulary."""
    net = Builder(quantised=quantised)
    hidden = net.input("hidden", np.float32, ["rows", checkpoint.width])
    matrix = checkpoint["decoder.embed_tokens.weight"].T
    logits = net.linear(hidden, matrix, np.zeros(matrix.shape[1], np.float32))
    return net.finish({"log_probs": net.op("LogSoftmax", logits)})


def _cross_names(layer: int) -> list[str]:
    return [f"cross{layer}.{part}" for part in ("keys", "values", "bias")]


class _Layers(Builder):
    """The transformer's parts, with weights taken from a checkpoint by name."""

    def __init__(self, checkpoint: Checkpoint, *, quantised: bool) -> None:
        super().__init__(quantised=quantised)
        self._weights = checkpoint

    def convolve(self, x: str, name: str, *, stride: int) -> str:
        """A width-3 convolution and GELU, as a matrix product so that it too runs in int8."""
        kernel = self._weights[f"{name}.weight"]
        padded = self.op("Pad", x, ints(1, 0, 1, 0))
        taps = [
            self.op("Slice", padded, ints(first), ints(last), ints(0), ints(stride))
            for first, last in ((0, -2), (1, -1), (2, 1 << 30))
        ]
        matrix = kernel.transpose(2, 1, 0).reshape(-1, len(kernel))
        stacked = self.op("Concat", *taps, axis=1)
        return self.op("Gelu", self.linear(stacked, matrix, self._weights[f"{name}.bias"]))

    def norm(self, x: str, name: str) -> str:
        gain, offset = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return self.op("LayerNormalization", x, gain, offset)

    def project(self, x: str, name: str, parts: str) -> list[str]:
        """Some of an attention's queries, keys and values, from one matrix product."""
        matrices, biases = zip(
            *(self._weights.affine(f"{name}.{part}_proj") for part in parts), strict=True
        )
        joined = self.linear(x, np.hstack(matrices), np.hstack(biases))
        by_head = self.op("Reshape", joined, ints(0, len(parts) * self._weights.heads, -1))
        by_head = self.op("Transpose", by_head, perm=[1, 0, 2])
        return self.split(by_head, len(parts)) if len(parts) > 1 else [by_head]

    def attend(self, x: str, name: str, *inputs: str) -> tuple[str, str]:
        """Add attention over (queries, keys, values, bias) to `x`; also return its weights."""
        queries, keys, values, bias = inputs
        scale = (self._weights.width // self._weights.heads) ** -0.5
        scores = self.op("FusedMatMul", queries, keys, transB=1, alpha=scale)
        weights = self.op("Softmax", self.op("Add", scores, bias))
        mixed = self.op("Transpose", self.op("MatMul", weights, values), perm=[1, 0, 2])
        mixed = self.op("Reshape", mixed, ints(0, -1))
        update = self.linear(mixed, *self._weights.affine(f"{name}.out_proj"))
        return self.op("Add", x, update), weights

    def feed_forward(self, x: str, layer: str) -> str:
        normed = self.norm(x, f"{layer}.final_layer_norm")
        hidden = self.op("Gelu", self.linear(normed, *self._weights.affine(f"{layer}.fc1")))
        return self.op("Add", x, self.linear(hidden, *self._weights.affine(f"{layer}.fc2")))
