"""The papers' engines, and the numerics under them."""

import functools
import json
import os

import numpy as np
import pytest

from sayagain import ProfileError, ProfileWarning, Recognizer
from sayagain.engines.names import ENGINES
from sayagain.engines.papers import ames, fmllr, tes
from sayagain.engines.papers.clusters import centres
from sayagain.signal.cepstra import cepstra
from sayagain.signal.normalisation import NORMALISATIONS
from sayagain.signal.warping import Bank, Chain, Costs, Warp
from tests.conftest import COCKPIT, CODES, RATE, hear, run_cli, say, wav


@pytest.mark.parametrize("engine", ENGINES[1:])
def test_each_engine_ranks_the_enrolled_words(engine, profile, grammar_of):
    recognizer = Recognizer(grammar_of(*CODES), engine=engine, profile=profile)
    results = [hear(recognizer, spoken, threshold=0) for spoken in CODES.values()]
    assert [result.text for result in results] == list(CODES)
    for result in results:
        shares = [other.confidence for other in result.alternatives]
        assert (len(shares), shares) == (len(CODES), sorted(shares, reverse=True))
        assert 0.3 < sum(shares) <= 1
    assert hear(recognizer, "six").confidence < min(result.confidence for result in results)


@pytest.mark.parametrize("engine", ["ames", "tes", "templates", "hmm"])
def test_each_engine_honours_states(engine, profile, write):
    intents = {
        "First": {"states": ["one"], "next_state": "two", "data": [{"sentences": ["anna"]}]},
        "Second": {"states": ["two"], "data": [{"sentences": ["boris", "carla"]}]},
    }
    grammar = write(json.dumps({"start_state": "one", "intents": intents}))
    recognizer = Recognizer(grammar, engine=engine, profile=profile)
    assert hear(recognizer, "tomato", threshold=0).next_state == "two"
    inactive = hear(recognizer, "tomato", state="two")
    assert (inactive.status, {other.intent for other in inactive.alternatives}) == (
        "rejected",
        {"Second"},
    )


def test_no_network_is_fetched(profile, grammar_of, write, tmp_path):
    offline = os.environ | {"SAYAGAIN_CACHE": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "1"}
    audio, flags = (
        write(wav(say("tomato")), "a.wav"),
        ["--engine", "hmm", "--profile", profile.path],
    )
    done = run_cli("recognize", grammar_of(*CODES), audio, *flags, "--json", env=offline)
    assert json.loads(done.stdout)["text"] == "anna"
    assert not (tmp_path / "cache").exists()


def test_what_an_engine_cannot_serve_is_said(profile, grammar_of):
    with pytest.raises(ProfileError, match="matches single words"):
        hear(Recognizer(COCKPIT, engine="ames", profile=profile), "tomato")
    with pytest.raises(ProfileError, match="sayagain enroll"):
        hear(Recognizer(grammar_of("anna"), engine="tes"), "tomato")
    with pytest.warns(ProfileWarning, match="'peter'"):
        hear(Recognizer(grammar_of("anna", "peter"), engine="hmm", profile=profile), "tomato")


def test_templates_hears_connected_words(profile, grammar_of):
    grammar = grammar_of("{name:a} {name:b} [{name:c}]", lists={"name": {"values": list(CODES)}})
    recognizer = Recognizer(grammar, engine="templates", profile=profile)
    assert hear(recognizer, "sunshine tomato marmalade", threshold=0).text == "carla anna dmitri"


def test_the_pattern_has_120_bits_whatever_the_gain():
    word = say("tomato")[4000:-4000]
    assert ames.pattern(word).shape == (120,)
    assert (ames.pattern(word) == ames.pattern(word / 64)).all()


def test_a_confirmed_result_updates_at_094(profile, grammar_of):
    before = ames.Ames(profile.takes, "updating").ones
    result = hear(Recognizer(grammar_of(*CODES), engine="ames", profile=profile), "tomato")
    (take,) = result.confirm()
    expected = np.vstack([0.94 * before[0] + 0.06 * ames.pattern(take.word), before[1:]])
    assert ames.Ames(profile.takes, "updating").ones == pytest.approx(expected)
    assert ames.Ames(profile.takes, "fixed").ones == pytest.approx(before)


@pytest.mark.parametrize("gain", [1, -0.01])
def test_a_1_khz_tone_is_symbol_7(gain):
    tone = gain * np.sin(2 * np.pi * 1000 * np.arange(4096) / RATE + 0.1)
    symbols, durations = tes.encode(tone)
    assert set(durations) == {10}
    assert tes.a_matrix(symbols, 2, np.ones(len(symbols)))[7, 7] == 1


def test_a_flat_spectrum_has_only_c0():
    assert cepstra(np.ones((1, 20), "f"), 8)[0] == pytest.approx([20] + [0] * 7, abs=1e-5)


@pytest.mark.parametrize("name", NORMALISATIONS)
def test_normalisations_remove_the_channel(name):
    frames, normalise = np.random.default_rng(0).gamma(2, size=(80, 5)), NORMALISATIONS[name]
    scale = 1 if name == "cmn" else 3
    assert normalise(frames * scale + 7) == pytest.approx(normalise(frames), abs=1e-4)
    assert normalise(frames).mean(axis=0) == pytest.approx(0, abs=0.05)


@pytest.mark.parametrize(("count", "mixing"), [(3000, 0.2), (400, 0.0)])
def test_fmllr_recovers_a_planted_transform(count, mixing):
    rng = np.random.default_rng(0)
    means = rng.normal(0, 4, (count, 3))
    a, b = np.diag([1.3, 0.8, 1.1]) + rng.normal(0, mixing, (3, 3)), np.array([1, -2, 0.5])
    frames = (means + rng.normal(0, 0.5, means.shape) - b) @ np.linalg.inv(a).T
    found = fmllr.estimate(frames, means, np.full(means.shape, 0.25))
    assert found == pytest.approx(np.column_stack([a, b]), abs=0.08)


def test_clusters_find_planted_groups():
    points = np.repeat([0, 10, 30], 8) + np.random.default_rng(0).normal(size=24)
    assert [i // 8 for i in centres(np.abs(points[:, None] - points), 3)] == [0, 1, 2]


@pytest.mark.parametrize("seed", range(20))
def test_warping_finds_the_best_of_all_paths(seed):
    rng = np.random.default_rng(seed)
    frames, heard = rng.normal(size=(9, 3)).astype("f"), rng.random(9, "f")
    chains = [Chain(rng.normal(size=(3, n)).astype("f"), rng.random(n, "f")) for n in (1, 4, 7)]
    bank, costs = Bank(chains), Costs(stay=0.2, skip=0.1)

    def by_recursion(vectors, weights):
        gains = frames @ vectors

        @functools.cache
        def total(t, j):
            if j < 0 or t < 0:
                return 0 if j == -1 else -np.inf
            passed = weights[j - 1] * gains[t, j - 1] - costs.skip
            moved = max(total(t - 1, j - 1), total(t - 1, j - 2) + passed)
            stayed = total(t - 1, j) - costs.stay
            return heard[t] * gains[t, j] + max(stayed, moved + weights[j] * gains[t, j])

        return max(total(t, len(weights) - 1) for t in range(len(frames)))

    best = Warp(bank, bank.gains(frames), heard, costs).best
    assert best == pytest.approx([by_recursion(*chain) for chain in chains], abs=1e-4)
