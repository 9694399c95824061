"""A Whisper checkpoint as Hugging Face stores it: weights, sizes and vocabulary."""

import json
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from sayagain.arrays import Floats
from sayagain.errors import ModelError

FILES = ("config.json", "generation_config.json", "tokenizer.json", "model.safetensors")

_SIZES = {384: "tiny", 512: "base", 768: "small", 1024: "medium"}


class Checkpoint:
    """Reads one tensor at a time, so that converting never holds the whole network as floats."""

    def __init__(self, folder: Path) -> None:
        missing = [name for name in FILES if not (folder / name).is_file()]
        if missing:
            raise ModelError(
                f"{folder} is not a Whisper checkpoint: it lacks {', '.join(missing)}. "
                "Give a folder in Hugging Face's layout, or a name such as base.en."
            )
        try:
            config, generation, tokenizer = (
                json.loads((folder / name).read_bytes()) for name in FILES[:3]
            )
            if config.get("model_type") != "whisper":
                raise ModelError(f"{folder} holds a {config.get('model_type')} model, not Whisper")
            self._tensors: Any = safe_open(folder / FILES[3], framework="numpy")
            self.width: int = config["d_model"]
            self.heads: int = config["encoder_attention_heads"]
            self.bands: int = config["num_mel_bins"]
            self.encoder_layers: int = config["encoder_layers"]
            self.decoder_layers: int = config["decoder_layers"]
            self.vocabulary_size: int = config["vocab_size"]
            self.max_tokens: int = config["max_target_positions"]
            self.pieces = _pieces(tokenizer["model"]["vocab"])
            self.special: dict[str, int] = {
                token["content"]: token["id"] for token in tokenizer["added_tokens"]
            }
        except (ValueError, KeyError, AttributeError, SafetensorError) as error:
            raise ModelError(f"the checkpoint in {folder} is damaged: {error}") from error
        self.multilingual: bool = generation.get("is_multilingual", self.vocabulary_size > 51864)
        late_heads = [
            [layer, head]
            for layer in range(self.decoder_layers // 2, self.decoder_layers)
            for head in range(self.heads)
        ]
        self.alignment_heads: list[list[int]] = generation.get("alignment_heads", late_heads)

    @property
    def kind(self) -> str:
        size = _SIZES.get(self.width, "large")
        return size if self.multilingual else f"{size}.en"

    def __getitem__(self, name: str) -> Floats:
        try:
            return np.asarray(self._tensors.get_tensor(f"model.{name}"), np.float32)
        except (SafetensorError, TypeError) as error:
            raise ModelError(f"cannot read the checkpoint's tensor {name}: {error}") from error

    def affine(self, name: str) -> tuple[Floats, Floats]:
        """A layer's (inputs, outputs) matrix and its bias, which is zero for keys."""
        matrix = self[f"{name}.weight"].T
        if name.endswith("k_proj"):
            return matrix, np.zeros(matrix.shape[1], np.float32)
        return matrix, self[f"{name}.bias"]


class Hardened(Checkpoint):
    """`base.en`, with the change to its encoder that `training.hardening` makes."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        with files("sayagain.model").joinpath("base.en.npz").open("rb") as file:
            self._change = {name: own.astype(np.float32) for name, own in np.load(file).items()}

    def __getitem__(self, name: str) -> Floats:
        tensor, (layer, _, part) = super().__getitem__(name), name.rpartition(".")
        if part == "weight" and f"{layer}.up" in self._change:
            change = self._change[f"{layer}.up"] @ self._change[f"{layer}.down"]
            return np.asarray(tensor + change.reshape(tensor.shape))
        return np.asarray(tensor + self._change.get(name, 0))


def _pieces(vocabulary: dict[str, Any]) -> list[bytes]:
    """Each text token's bytes, by id, undoing GPT-2's spelling of bytes as printable letters."""
    printable = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
    others = sorted(set(range(256)) - set(printable))
    to_byte = {0x100 + i: byte for i, byte in enumerate(others)}
    return [
        token.translate(to_byte).encode("latin-1")
        for token in sorted(vocabulary, key=vocabulary.__getitem__)
        if not token.startswith("<|")
    ]
