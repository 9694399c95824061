"""A prompt's echo on a simulated line, with no clock."""

import numpy as np
import pytest

from sayagain import Listener, Result, Speech
from sayagain.serve.phone.ear import Ear
from sayagain.signal.echo import SENT
from tests.conftest import stream
from tests.test_keytones import narrow

PROMPT, BATCH = "Welcome to the directory of services. Which would you like?", 1280
LINES = [(1, 160, 0), (0.2, 3200, 0.001), (0.5, 4800, 0.003), (0.02, 800, 0.001)]


def events_on(recognizer, echo, delay, hiss, lead, caller=None):
    def pcm(samples):
        return (samples.clip(-1, 1) * 32767).astype("<i2").tobytes()

    sent = np.pad(narrow(stream(PROMPT, noise=0)), (lead, 16_000))
    back = echo * np.pad(sent, (delay, 0))[: len(sent)]
    back += np.random.default_rng(lead).normal(0, hiss, len(sent))
    if caller:
        spoken = narrow(stream(caller, noise=0))
        back[9000 : 9000 + len(spoken)] += 0.7 * spoken
    ear, sent = Ear(Listener(recognizer, sample_rate=8000), telephone=True), np.pad(sent, SENT)
    return [
        event
        for at in range(BATCH, len(back), BATCH)
        for event in ear.hear(pcm(back[at - BATCH : at]), pcm(sent[at + 160 :][:SENT]))[1]
    ]


@pytest.mark.parametrize("line", LINES)
@pytest.mark.parametrize("lead", [0, 300, 900, 4000])
def test_an_echo_is_no_speech_wherever_it_starts(cockpit, line, lead):
    assert not [event for event in events_on(cockpit, *line, lead) if isinstance(event, Speech)]


@pytest.mark.parametrize("line", LINES[1::2])
def test_a_caller_is_heard_over_a_fainter_one(cockpit, line):
    events = events_on(cockpit, *line, 0, "map north")
    assert [event.text for event in events if isinstance(event, Result)] == ["map north"]
