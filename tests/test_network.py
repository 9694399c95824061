"""The converted network against Hugging Face's PyTorch implementation."""

import numpy as np
import pytest
import soundfile
import torch
from transformers import AutoTokenizer, WhisperFeatureExtractor, WhisperForConditionalGeneration

from sayagain import load_network
from sayagain.model.checkpoint import Checkpoint
from sayagain.model.features import MAX_FRAMES, log_mel
from sayagain.model.graphs import build_decoder, build_encoder
from sayagain.model.hub import fetch
from sayagain.model.tree import ROOT, TokenTree
from sayagain.runtime import open_session
from sayagain.signal.spectrum import mel_power
from tests.conftest import HEADING, RATE

NAME = "openai/whisper-tiny.en"
SPEECH = soundfile.read(HEADING, dtype="float32")[0]
MEL = log_mel(mel_power(SPEECH), MAX_FRAMES)


@pytest.fixture(scope="module")
def reference(network):
    """Tokens, and PyTorch's log probabilities after each, with the full 30-second window."""
    tokens = network.opening("en") + network.vocabulary.encode(" Heading 270.")
    model = WhisperForConditionalGeneration.from_pretrained(NAME)
    with torch.no_grad():
        output = model(torch.tensor(MEL.T[None]), decoder_input_ids=torch.tensor([tokens]))
    return tokens, output.logits[0].log_softmax(-1).numpy()


@pytest.mark.parametrize("bands", [80, 128])
def test_mel_spectrum(bands):
    extractor = WhisperFeatureExtractor(feature_size=bands)
    theirs = extractor(SPEECH, sampling_rate=RATE).input_features[0].T
    ours = log_mel(mel_power(SPEECH, bands), MAX_FRAMES)
    np.testing.assert_allclose(ours - ours.max(), theirs - theirs.max(), atol=1e-3)


def test_float_graphs_are_the_published_network(network, reference):
    tokens, expected = reference
    checkpoint = Checkpoint(fetch(NAME))
    encoder = open_session(build_encoder(checkpoint, None, quantised=False), 1)
    decoder = open_session(build_decoder(checkpoint, np.arange(50_000), quantised=False), 1)
    cross = [output.name for output in encoder.get_outputs() if output.name.startswith("cross")]
    steps = np.arange(len(tokens))
    feed = dict(zip(cross, encoder.run(cross, {"mel": MEL}), strict=True)) | dict(
        network.no_past,
        tokens=np.array(tokens),
        positions=steps,
        rows=steps,
        rare=np.arange(50_000, checkpoint.vocabulary_size),
        mask=np.where(steps[:, None] < steps, -1e9, 0).astype(np.float32),
    )
    np.testing.assert_allclose(decoder.run(["log_probs"], feed)[0], expected, atol=2e-3)


@pytest.mark.parametrize("precision", ["int8", "float32"])
def test_without_the_window_it_predicts_nearly_the_same(reference, precision):
    tokens, expected = reference
    network = load_network(NAME, precision=precision)
    likeliest = np.argsort(-expected[1:])[:, :3]
    tree = TokenTree(network, network.encode(log_mel(mel_power(SPEECH))))
    ours = np.exp([after.wanted for after in tree.append(tokens, likeliest)])
    theirs = np.exp(np.take_along_axis(expected[1:], likeliest, axis=1))
    assert (ours.argmax(axis=1) == 0).all()
    assert np.abs(ours - theirs).mean() < 0.05


def test_branches_of_a_tree_do_not_see_each_other():
    network = load_network(NAME, precision="float32")
    encoding, wanted = network.encode(log_mel(mel_power(SPEECH))), np.arange(300)
    first, second = network.opening("en")
    alone = TokenTree(network, encoding).append([first, second, 500, 600], [wanted])
    tree = TokenTree(network, encoding)
    tree.grow([first, second, 400, 500], [ROOT, 0, 1, 1], [wanted])
    together = tree.grow([700, 600], [2, 3], [wanted])
    np.testing.assert_allclose(together[0].wanted, alone[0].wanted, atol=1e-3)


@pytest.mark.parametrize(
    "text", [" I'd like an iced cappuccino.", " V.O.R. 108.25, naïve Zürich!", " 灯をつけて"]
)
def test_tokens_match_the_published_tokenizer(network, text):
    expected = AutoTokenizer.from_pretrained(NAME).encode(text, add_special_tokens=False)
    assert network.vocabulary.encode(text) == expected
