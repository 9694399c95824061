"""Whisper as the product runs it (`sayagain.model.graphs`), in PyTorch, with a learnable change."""

import numpy as np
import torch
from torch.nn import functional

from sayagain.model.checkpoint import Checkpoint
from sayagain.model.silence import remember_silence

_ATTENTION = [f"self_attn.{part}_proj" for part in ("q", "k", "v", "out")]


def _tensor(array):
    return torch.from_numpy(np.ascontiguousarray(array)).bfloat16()


class Whisper:
    """`changes` has, for each of the encoder's matrices, two thin factors to add, and a bias."""

    def __init__(self, checkpoint: Checkpoint, rank: int):
        self._checkpoint, self._tensors, self.changes = checkpoint, {}, {}
        self._memories = {
            name: [_tensor(part) for part in memory]
            for name, memory in remember_silence(checkpoint).items()
        }
        names = [
            f"encoder.layers.{i}.{part}"
            for i in range(checkpoint.encoder_layers)
            for part in (*_ATTENTION, "fc1", "fc2")
        ]
        for name in ("encoder.conv1", "encoder.conv2", *names):
            outputs, inputs = self._weight(f"{name}.weight").flatten(1).shape
            own = 3 * rank if "conv" in name else rank
            self.changes[f"{name}.down"] = torch.randn(own, inputs) / inputs**0.5
            self.changes[f"{name}.up"] = torch.zeros(outputs, own)
            if not name.endswith("k_proj"):
                self.changes[f"{name}.bias"] = torch.zeros(outputs)
        for change in self.changes.values():
            change.requires_grad_()

    def encode(self, mel, *, changed: bool):
        """From (clips, frames, bands)."""
        x = mel.bfloat16()
        for name, stride in (("encoder.conv1", 1), ("encoder.conv2", 2)):
            taps = functional.pad(x, (0, 0, 1, 1)).unfold(1, 3, stride).flatten(2)
            x = functional.gelu(self._linear(taps, name, changed))
        x = x + self._weight("encoder.embed_positions.weight")[: x.shape[1]]
        for i in range(self._checkpoint.encoder_layers):
            layer = f"encoder.layers.{i}"
            x = self._attend(x, None, f"{layer}.self_attn", f"self{i}", changed)
            x = self._feed_forward(x, layer, changed)
        return self._norm(x, "encoder.layer_norm")

    def decode(self, encoded, tokens, among):
        """The log probabilities of the tokens `among`, after each of (clips, tokens)."""
        embedding = self._weight("decoder.embed_tokens.weight")
        x = embedding[tokens] + self._weight("decoder.embed_positions.weight")[: tokens.shape[1]]
        for i in range(self._checkpoint.decoder_layers):
            layer = f"decoder.layers.{i}"
            x = self._attend(x, None, f"{layer}.self_attn", None, False)
            x = self._attend(x, encoded, f"{layer}.encoder_attn", f"cross{i}", False)
            x = self._feed_forward(x, layer, False)
        return (self._norm(x, "decoder.layer_norm") @ embedding[among].T).float().log_softmax(-1)

    def _weight(self, name):
        if name not in self._tensors:
            self._tensors[name] = _tensor(self._checkpoint[name])
        return self._tensors[name]

    def _linear(self, x, name, changed):
        bias = None if name.endswith("k_proj") else self._weight(f"{name}.bias")
        matrix = self._weight(f"{name}.weight").flatten(1)
        if not changed:
            return functional.linear(x, matrix, bias)
        down, up = (self.changes[f"{name}.{part}"].bfloat16() for part in ("down", "up"))
        more = None if bias is None else self.changes[f"{name}.bias"].bfloat16()
        return functional.linear(x, matrix, bias) + functional.linear(x @ down.T, up, more)

    def _norm(self, x, name):
        parts = (self._weight(f"{name}.{part}") for part in ("weight", "bias"))
        return functional.layer_norm(x, x.shape[-1:], *parts)

    def _attend(self, x, source, name, memory, changed):
        normed = self._norm(x, f"{name}_layer_norm")
        source = normed if source is None else source
        queries, keys, values = (
            self._linear(own, f"{name}.{part}_proj", changed)
            .unflatten(2, (self._checkpoint.heads, -1))
            .transpose(1, 2)
            for part, own in zip("qkv", (normed, source, source), strict=True)
        )
        if memory:
            *entries, log_counts = self._memories[memory]
            bias = functional.pad(log_counts, (0, keys.shape[2]))
            keys, values = (
                torch.cat([constant.expand(len(x), -1, -1, -1), own], 2)
                for constant, own in zip(entries, (keys, values), strict=True)
            )
        else:
            bias = torch.full((x.shape[1],) * 2, -torch.inf).triu(1).bfloat16()
        scores = (queries * queries.shape[-1] ** -0.5) @ keys.mT + bias
        mixed = (scores.softmax(-1) @ values).transpose(1, 2).flatten(2)
        return x + self._linear(mixed, f"{name}.out_proj", changed)

    def _feed_forward(self, x, layer, changed):
        normed = self._norm(x, f"{layer}.final_layer_norm")
        hidden = functional.gelu(self._linear(normed, f"{layer}.fc1", changed))
        return x + self._linear(hidden, f"{layer}.fc2", changed)
