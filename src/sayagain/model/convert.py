"""Turns a checkpoint into the files that the runtime loads."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.progress import track

from sayagain.arrays import Indices
from sayagain.model.checkpoint import Checkpoint, Hardened
from sayagain.model.graphs import build_decoder, build_encoder, build_projection
from sayagain.model.network import Network
from sayagain.model.silence import entries, remember_silence
from sayagain.model.tree import TokenTree
from sayagain.model.vocabulary import pack_vocabulary

COMMON_TOKENS = 5120
"""Predicting all 51,864 tokens would be half the cost of a word, since their matrix does not fit
in the processor's cache. These, with the grammar's own, hold nearly all the probability."""

# Places in a sentence: its start, before verbs, nouns and figures, and inside a word.
_CONTEXTS = ("", " I", " to", " the", " a", " and", " It is", " It is 2", " K", " the b")


def convert(folder: Path, *, quantised: bool, harden: bool) -> dict[str, bytes]:
    """The converted network's files, by name."""
    console = Console(stderr=True)
    parts = _parts(folder, quantised, harden)
    shown = track(
        parts,
        "Converting the network",
        6 + harden,
        console=console,
        disable=not console.is_terminal,
    )
    return dict(shown)


def _parts(folder: Path, quantised: bool, harden: bool) -> Iterator[tuple[str, bytes]]:
    checkpoint = Checkpoint(folder)
    facts = {
        "kind": checkpoint.kind,
        "silence_entries": entries(checkpoint),
        "bands": checkpoint.bands,
        "max_tokens": checkpoint.max_tokens,
        "vocabulary_size": checkpoint.vocabulary_size,
        "multilingual": checkpoint.multilingual,
        "special": {k: v for k, v in checkpoint.special.items() if not k[2:3].isdigit()},
    }
    files = {
        "network.json": json.dumps(facts).encode(),
        "vocabulary.bin": pack_vocabulary(checkpoint.pieces),
    }
    yield from files.items()
    memories = remember_silence(checkpoint)
    files["encoder.onnx"] = build_encoder(checkpoint, memories, quantised=quantised)
    yield "encoder.onnx", files["encoder.onnx"]
    if harden:  # it was trained beside the unchanged encoder's memory of silence
        yield "hardened.onnx", build_encoder(Hardened(folder), memories, quantised=quantised)
    common = np.arange(checkpoint.vocabulary_size)
    if not checkpoint.multilingual:  # no short list serves a hundred languages
        whole = dict(_decoder_files(checkpoint, common, quantised))
        common = _likeliest(Network("", (files | whole).__getitem__), common)
        yield "projection.onnx", build_projection(checkpoint, quantised=quantised)
    yield from _decoder_files(checkpoint, common, quantised)


def _decoder_files(
    checkpoint: Checkpoint, common: Indices, quantised: bool
) -> Iterator[tuple[str, bytes]]:
    yield "common.bin", common.astype("<i4").tobytes()
    yield "decoder.onnx", build_decoder(checkpoint, common, quantised=quantised)


def _likeliest(network: Network, tokens: Indices) -> Indices:
    """The tokens that the network expects most when it hears nothing: its own word counts."""
    expected = np.zeros(len(tokens))
    for context in _CONTEXTS:
        text = network.opening("en") + network.vocabulary.encode(context)
        (after,) = TokenTree(network, network.silence).append(text, [tokens])
        expected += np.exp(after.wanted) * (1 if context else len(_CONTEXTS))
    expected[network.end] = np.inf
    return np.sort(np.argsort(-expected, kind="stable")[:COMMON_TOKENS])
