"""The second pass in noise: who gets it, what it gains, and what it needs."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import pytest

from benchmarks.servers import Server
from sayagain import Listener, OptionError, Recognizer, Result
from sayagain.engines.effort import hurried
from sayagain.model.cache import cache_folder
from sayagain.signal.foreground import find_foreground
from sayagain.signal.noise import add_noise
from sayagain.signal.spectrum import mel_power
from tests.conftest import COCKPIT, HEADING, RATE, hear, run_cli, say, wav

CHATTER = (
    "we walked along the river until the evening came",
    "nobody could remember where the letter had been put",
    "the price of bread has gone up again this winter",
)
HEADINGS = {f"set heading {number} degrees": number for number in range(23, 360, 28)}


def in_babble(text, snr_db, seed=0):
    rng, speech = np.random.default_rng(seed), np.pad(say(text), RATE)
    talkers = [np.resize(say(own), len(speech)) for own in CHATTER for _ in range(4)]
    babble = sum(np.roll(talker, rng.integers(len(speech))) for talker in talkers)
    return add_noise(speech, babble, snr_db, rng)


def heard(recognizer, samples, **options):
    return recognizer.recognize(samples, sample_rate=RATE, **options)


def test_a_second_pass_hears_more_in_babble(cockpit):
    clips = {number: in_babble(text, 1, number) for text, number in HEADINGS.items()}
    right = {
        effort: sum(
            heard(cockpit, clip, effort=effort, threshold=0).slots == {"heading": number}
            for number, clip in clips.items()
        )
        for effort in ("fast", "balanced")
    }
    assert right["balanced"] >= right["fast"] + 3


@pytest.mark.parametrize("text", ["gear up", "good morning"])
def test_quiet_speech_gets_one_pass_however_doubtful(cockpit, text):
    with hurried():
        result = hear(cockpit, text)
    assert (result.effort, result.shed) == ("balanced", False)
    assert result.alternatives == hear(cockpit, text, effort="fast").alternatives


def test_in_noise_a_command_needs_more_confidence_unless_one_is_stated(cockpit):
    clips = [in_babble(text, 3, seed) for text in HEADINGS for seed in range(3)]
    results = [(clip, heard(cockpit, clip, effort="fast")) for clip in clips]
    doubted = [(clip, result) for clip, result in results if 0.6 < result.confidence < 0.85]
    assert doubted
    for clip, result in doubted:
        assert result.reason == "too_noisy"
        assert heard(cockpit, clip, effort="fast", threshold=0.6).accepted


@pytest.mark.parametrize("proven", [False, True])
def test_a_saved_threshold_lowers_that_for_noise_only_if_proven_there(network, write, proven):
    grammar = write(COCKPIT.read_bytes(), "own.yaml")
    saved = {"format": 1, "threshold": 0.6, "proven_in_noise": proven}
    write(json.dumps(saved), "own.yaml.threshold")
    recognizer = Recognizer(grammar, model=network, effort="fast")
    clips = (in_babble(text, 3, seed) for text in HEADINGS for seed in range(3))
    clip = next(own for own in clips if 0.6 < heard(recognizer, own).confidence < 0.85)
    assert heard(recognizer, clip).accepted == proven
    assert heard(recognizer, clip, threshold=0.6).accepted


def test_a_hurried_result_says_so(cockpit):
    clip = in_babble("set heading 135 degrees", -2)
    with hurried():
        result = heard(cockpit, clip)
    assert (result.effort, result.shed) == ("fast", True)
    assert result.alternatives == heard(cockpit, clip, effort="fast").alternatives
    assert result.alternatives != heard(cockpit, clip).alternatives


def test_threads_agree_on_a_second_pass_that_none_has_loaded(network, cockpit):
    recognizer, clip = Recognizer(COCKPIT, model=network), in_babble("gear down", 0)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: heard(recognizer, clip).to_dict(), range(4)))
    assert results == [heard(cockpit, clip).to_dict()] * 4


def test_a_listener_takes_an_effort(cockpit):
    events = Listener(cockpit, effort="fast").listen([say("gear up")])
    assert [event.effort for event in events if isinstance(event, Result)] == ["fast"]


def test_the_nearest_talker_is_found_and_a_long_pause_loses_no_words():
    text = "set heading 270 degrees"
    frames = find_foreground(mel_power(in_babble(text, 8))).frames
    last = 100 + len(say(text)) // 160
    assert 50 < frames[0] < 135
    assert last - 40 < frames[-1] < last + 50

    parts = [say("set heading two"), np.zeros(2 * RATE, "f"), say("seven zero degrees")]
    rng = np.random.default_rng(0)
    noisy = add_noise(np.concatenate(parts), rng.standard_normal(RATE * 9, "f"), 12, rng)
    frames = find_foreground(mel_power(noisy)).frames
    assert frames[0] < 40
    assert frames[-1] > len(noisy) // 160 - 60


def test_an_unknown_effort_is_named(cockpit):
    with pytest.raises(OptionError, match="fast, balanced, max"):
        hear(cockpit, "gear up", effort="most")


def test_what_was_fetched_serves_offline_and_max_fails_before_any_audio(write, tmp_path):
    assert run_cli("fetch").stdout.count("whisper-") == 2
    for name in ("tiny.en", "base.en"):
        shelf = f"openai--whisper-{name}"
        shutil.copytree(cache_folder() / shelf, tmp_path / "networks" / shelf)
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub")}
    env = os.environ | offline | {"SAYAGAIN_CACHE": str(tmp_path)}
    noisy = write(wav(in_babble("gear down", 0)), "noisy.wav")
    done = run_cli("recognize", COCKPIT, noisy, "--json", env=env)
    assert json.loads(done.stdout)["alternatives"]
    done = run_cli("recognize", COCKPIT, HEADING, "--effort", "max", env=env)
    assert (done.returncode, done.stdout) == (1, "")
    assert "small.en" in done.stderr


@pytest.mark.skipif(
    not any(cache_folder().glob("openai--whisper-small.en/*.zip")),
    reason="needs a gigabyte, which `sayagain fetch --effort max` gets",
)
def test_max_hears_in_babble(cockpit):
    result = heard(cockpit, in_babble("set heading 270 degrees", 3), effort="max", threshold=0)
    assert (result.slots, result.effort) == ({"heading": 270}, "max")


def test_a_busy_server_sheds_effort_and_no_request():
    clip = wav(in_babble("set heading 135 degrees", -2))
    with (
        Server(COCKPIT, "--threads", 1) as server,
        httpx.Client(base_url=server.url, timeout=120, trust_env=False) as client,
    ):
        assert client.post("/recognize", content=clip).json()["shed"] is False
        assert client.post("/recognize?effort=fast", content=clip).json()["effort"] == "fast"
        assert "--effort" in client.post("/recognize?effort=max", content=clip).text
        with ThreadPoolExecutor(60) as pool:
            answers = list(pool.map(lambda _: client.post("/recognize", content=clip), range(60)))
        assert {answer.status_code for answer in answers} == {200}
        assert ("fast", True) in {(a.json()["effort"], a.json()["shed"]) for a in answers}
        assert "sayagain_shed_total 0.0" not in client.get("/metrics").text
