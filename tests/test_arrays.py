"""Several microphones, and the vote."""

import itertools
import json
from collections import Counter

import numpy as np
import pytest

from sayagain import Array, Listener, OptionError, Recognizer, Result
from sayagain.engines.vote import winner
from sayagain.lab.dashboard import CENTRE, MICROPHONES, TALKER, Dashboard
from sayagain.signal.beams import delay_and_sum
from tests.conftest import COCKPIT, CODES, RATE, hear, run_cli, say, wav

COMMANDS = [
    "chart airports off",
    "map north",
    "autopilot off",
    "heading two seven zero",
    "terrain on",
]


@pytest.fixture(scope="module")
def recorded():
    """Gives the commands at the seven microphones, with another talker so many decibels down."""
    rng = np.random.default_rng(0)
    dashboard = Dashboard(rng.normal(size=5 * RATE), rng)
    talk = say("the weather along the whole of the northern coast will stay warm and dry", 1.1)
    talk = np.tile(talk[RATE // 4 : -RATE // 2], 2)
    return lambda db: [
        dashboard.record(say(text), 20, rng, talk, db).samples.T for text in COMMANDS
    ]


def count_right(recognizer, clips):
    heard = (recognizer.recognize(clip, sample_rate=RATE).text for clip in clips)
    return sum(text == command for text, command in zip(heard, COMMANDS, strict=True))


def test_the_default_beats_one_microphone_against_a_talker(cockpit, network, recorded):
    centre = Recognizer(COCKPIT, model=network, array=Array(channel=CENTRE))
    clips = recorded(4)
    assert count_right(cockpit, clips) >= max(4, count_right(centre, clips) + 1)


@pytest.mark.parametrize(
    "array",
    [
        *map(Array, ["adaptive", "sum", "delay", "ica", "vote"]),
        Array("vote", nbest=3),
        Array("delay", microphones=MICROPHONES, talker=TALKER),
    ],
)
def test_every_method_hears_clear_speech_even_with_a_dead_microphone(network, recorded, array):
    clips = [clip * [1, 0, 1, 1, 1, 1, 1] for clip in recorded(35)]
    assert count_right(Recognizer(COCKPIT, model=network, array=array), clips) >= 4


def test_estimated_delays_line_the_channels_up():
    word, rng = say("gear down"), np.random.default_rng(1)
    channels = np.array([np.roll(word, lag) for lag in (0, 7, -11, 20)])
    noisy = (channels + rng.normal(0, 0.05, channels.shape)).astype("f")
    beam = delay_and_sum(noisy)
    assert max(np.corrcoef(beam, clean)[0, 1] for clean in channels) > (
        np.corrcoef(noisy[0], word)[0, 1] + 0.05
    )


def test_a_listener_uses_the_array(cockpit, recorded):
    events = Listener(cockpit).listen(recorded(30)[0])
    assert [event.text for event in events if isinstance(event, Result)] == COMMANDS[:1]


def test_stopping_early_never_changes_the_winner():
    rng, asked = np.random.default_rng(2), 0
    for _ in range(2000):
        ballots = rng.choice(["a", "b", "c", None], rng.integers(1, 36), p=[0.6, 0.2, 0.1, 0.1])
        votes = Counter(filter(None, ballots))
        numbers = itertools.count()
        counted = (ballot for ballot, _ in zip(ballots, numbers, strict=False))
        assert winner(counted, len(ballots)) == max(votes, key=votes.get, default=None)
        asked += next(numbers) / len(ballots)
    assert asked / 2000 < 0.85


@pytest.mark.parametrize("nbest", [None, 2])
def test_engines_and_normalisations_vote(grammar_of, network, profile, nbest):
    options = {"engine": "whisper,hmm:all,templates", "array": Array(nbest=nbest)}
    recognizer = Recognizer(grammar_of(*CODES), model=network, profile=profile, **options)
    assert [hear(recognizer, spoken).text for spoken in CODES.values()] == list(CODES)
    assert not hear(recognizer, "umbrella").accepted


def test_the_command_line_takes_a_channel_and_a_geometry(write, recorded):
    one, two = (np.resize(np.pad(say(text), (0, RATE)), 2 * RATE) for text in COMMANDS[:2])
    stereo = write(wav(np.column_stack([one, two])), "stereo.wav")
    seven = write(wav(recorded(30)[0]), "seven.wav")
    places = write(json.dumps({"microphones": MICROPHONES, "talker": TALKER}))
    assert "map north" in run_cli("recognize", COCKPIT, stereo, "--channel", 2).stdout
    done = run_cli("recognize", COCKPIT, seven, stereo, "--geometry", places)
    assert "airports off" in done.stdout
    assert "has 2 channels, but the array has 7" in done.stdout
    assert (
        "add 'talker:'" in run_cli("listen", COCKPIT, "--geometry", write("microphones: []")).stderr
    )


def test_bad_arrays_are_refused():
    for options in ({"method": "x"}, {"channel": 0}, {"method": "delay", "talker": [0, 0, 0]}):
        with pytest.raises(OptionError):
            Array(**options)
