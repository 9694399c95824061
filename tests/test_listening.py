"""The listener, on synthesised streams."""

import asyncio
import itertools
import time
import tracemalloc

import numpy as np
import pytest

from sayagain import (
    AudioError,
    Fault,
    Listener,
    OptionError,
    Partial,
    Recognizer,
    Result,
    Speech,
    Stations,
    enroll,
)
from sayagain.audio.resample import Resampler
from sayagain.audio.streams import Chunk
from tests.conftest import CODES, EXAMPLES, RATE, say, stream, takes_of, wav

HEADING, TERRAIN = "heading two seven zero", "terrain on"


def results(events):
    return [event for event in events if isinstance(event, Result)]


def texts(listener, source):
    return [result.text for result in results(listener.listen(source))]


@pytest.mark.parametrize("endpoints", ["neural", "lamel"])
def test_each_utterance_begins_and_has_one_result(cockpit, endpoints):
    audio = stream(1, HEADING, 2, "what a lovely morning", 2, TERRAIN, 1)
    events = list(Listener(cockpit, endpoints=endpoints).listen(audio))
    kinds = [type(event) for event in events if not isinstance(event, Partial)]
    assert kinds == [Speech, Result] * 3
    first, talk, last = results(events)
    assert (first.slots, talk.status, last.text) == ({"heading": 270}, "rejected", TERRAIN)
    assert (events[0].start, first.start) == pytest.approx((1, 1), abs=0.15)
    assert last.end == pytest.approx(len(audio) / RATE - 1, abs=0.25)
    assert any(isinstance(event, Partial) and "heading" in event.text for event in events)


def test_a_rejected_result_hands_over_its_audio(cockpit, grammar_of):
    talk, command = results(Listener(cockpit).listen(stream(1, "good morning", 2, TERRAIN)))
    assert command.audio is None
    other = cockpit.with_grammar(grammar_of("good morning"))
    assert other.recognize(talk.audio.wav()).accepted


@pytest.mark.parametrize("rate", [8000, RATE, 44_100])
def test_the_size_of_the_chunks_has_no_effect(cockpit, rate):
    audio = Resampler(RATE, rate).finish(stream(0.3, HEADING, 1.5, TERRAIN, 0.2)[None])[0]
    data, rng = (audio * 32767).astype("<i2").tobytes(), np.random.default_rng(0)
    listener = Listener(cockpit, sample_rate=rate)
    whole = list(listener.listen(data))
    assert [result.text for result in results(whole)] == [HEADING, TERRAIN]
    for most in (40, 3000, 100_000):
        cuts = [0, *np.cumsum(rng.integers(most, size=4 * len(data) // most)).tolist(), len(data)]
        assert list(listener.listen(data[a:b] for a, b in itertools.pairwise(cuts))) == whole


@pytest.mark.parametrize("lead_s", [0, 0.011, 0.4, 3.333])
@pytest.mark.parametrize("gain", [1, 0.01])
def test_neither_offset_nor_level_loses_a_sound(cockpit, lead_s, gain):
    assert texts(Listener(cockpit), gain * stream(lead_s, "speed two five zero")) == [
        "speed two five zero"
    ]


def test_the_async_iterator_gives_the_same(cockpit):
    audio = stream(0.5, HEADING, 1)

    async def chunks():
        for chunk in np.array_split(audio, 7):
            yield chunk

    async def heard(source):
        return [event async for event in Listener(cockpit).alisten(source)]

    plain = list(Listener(cockpit).listen(audio))
    assert asyncio.run(heard(chunks())) == asyncio.run(heard(audio)) == plain


def waited_s(listener, audio):
    """From the end of the audio to the first result."""
    assert not results(listener.feed(audio))
    quiet = np.array_split(stream(3), 300)
    return next(i for i, chunk in enumerate(quiet, 1) if results(listener.feed(chunk))) / 100


def test_the_grammar_says_how_long_to_wait(cockpit):
    final, trailing, prefix = (
        waited_s(Listener(cockpit), stream(1, text)) for text in (TERRAIN, HEADING, "heading two")
    )
    assert final < 0.35
    assert final < trailing < 0.6
    assert 1.1 < prefix < 1.4


@pytest.mark.parametrize(
    "parts", [("heading two", "seven zero"), ("heading", "two", "seven", "zero")]
)
def test_a_command_with_pauses_is_one_command(cockpit, parts):
    audio = stream(1, *(item for part in parts for item in (part, 0.8)), 1)
    assert [result.slots for result in results(Listener(cockpit).listen(audio))] == [
        {"heading": 270}
    ]


def test_sixteen_with_a_pause_is_not_six(network, grammar_of):
    listener = Listener(Recognizer(grammar_of("volume {1..20:level}"), model=network))
    (result,) = results(listener.listen(stream(1, "volume six", 0.5, "teen", 2)))
    assert result.slots in ({"level": 16}, {})


@pytest.mark.parametrize("engine", ["whisper", "ames", "tes", "templates", "hmm"])
def test_word_by_word_with_any_engine(engine, grammar_of, network, profile):
    names = {"name": {"values": list(CODES)}}
    grammar = grammar_of("{name:first} {name:second} {name:third}", lists=names)
    model = network if engine == "whisper" else None
    recognizer = Recognizer(grammar, model=model, engine=engine, profile=profile, threshold=0.2)
    audio = stream(1, "sunshine", 0.7, "tomato", 0.7, "marmalade", 2, noise=1e-4)
    assert texts(Listener(recognizer), audio) == ["carla anna dmitri"]


def test_a_slow_speakers_pause_is_kept_in_the_profile(cockpit, tmp_path, network):
    audio = stream(1, "heading two", 2, "seven zero", 3)
    assert HEADING not in texts(Listener(cockpit), audio)
    assert texts(Listener(cockpit, pause_s=2.5), audio) == [HEADING]
    profile = enroll(tmp_path / "p", {"map": takes_of("map")}, sample_rate=RATE, model=network)
    profile.profile.set(pause_s=2.5)
    assert texts(Listener(cockpit, profile=tmp_path / "p"), audio) == [HEADING]


def test_the_state_follows_the_results_and_the_grammar_can_change(write, network):
    grammar = write(
        "start_state: safe\nintents:\n"
        "  Arm: {states: [safe], next_state: armed, data: [{sentences: [arm the system]}]}\n"
        "  Fire: {states: [armed], next_state: safe, data: [{sentences: [open fire]}]}"
    )
    listener = Listener(Recognizer(grammar, model=network))
    audio = stream(1, "open fire", 2, "arm the system", 2, "open fire", 2)
    assert [result.intent for result in results(listener.feed(audio))] == [None, "Arm", "Fire"]
    with pytest.raises(OptionError, match="no state"):
        listener.change(state="missing")
    listener.change(grammar=EXAMPLES / "cockpit.yaml")
    assert results(listener.feed(stream(TERRAIN, 1)))[0].text == TERRAIN


@pytest.fixture
def woken(write, network):
    grammar = (EXAMPLES / "cockpit.yaml").read_text() + "wake: hey computer\n"
    return Recognizer(write(grammar), model=network)


def test_only_urgent_commands_do_without_the_wake_phrase(woken):
    said = [
        TERRAIN,
        3,
        f"hey computer, {TERRAIN}",
        3,
        "hey computer",
        2,
        HEADING,
        3,
        "go around",
        1,
    ]
    heard = results(Listener(woken).listen(stream(1, *said)))
    assert [result.text for result in heard] == ["", TERRAIN, HEADING, "go around"]
    assert heard[0].reason == "no_wake"
    assert texts(Listener(woken, wake=False), stream(1, TERRAIN, 1)) == [TERRAIN]


@pytest.mark.parametrize(("late_s", "early_s"), [(-0.5, -0.5), (0.4, 0), (0, 0.4), (0.3, 0.3)])
def test_push_to_talk_forgives_a_clumsy_thumb(woken, late_s, early_s):
    before, command = stream(1, TERRAIN, 2), stream(HEADING)
    audio = np.concatenate([before, command, stream(2, TERRAIN, 1)])
    press = len(before) + round(late_s * RATE)
    release = len(before) + len(command) - round(early_s * RATE)
    listener = Listener(woken, push_to_talk=True)
    events = listener.feed(audio[:press])
    listener.press()
    events += listener.feed(audio[press:release])
    listener.release()
    events += listener.feed(audio[release:]) + listener.finish()
    assert [result.text for result in results(events)] == [HEADING]


def test_nothing_is_heard_while_muted(cockpit):
    listener, command = Listener(cockpit), stream(HEADING)
    events = listener.feed(stream(1.5))
    with listener.muted():
        events += listener.feed(stream(TERRAIN))
    events += listener.feed(stream(0.5)) + listener.feed(command[: RATE * 3 // 4])
    with listener.muted():
        events += listener.feed(command[RATE * 3 // 4 :])
    events += listener.feed(stream(1, TERRAIN, 1))
    assert [(r.text, r.reason) for r in results(events)] == [("", "interrupted"), (TERRAIN, None)]


def test_unbroken_speech_is_too_long_and_listening_recovers(cockpit):
    talk = ["and so it went on and on without any end at all", 0.05] * 4
    heard = results(Listener(cockpit, longest_s=5).listen(stream(1, *talk, 2, TERRAIN, 1)))
    assert [(result.status, result.text) for result in heard] == [
        ("too_long", ""),
        ("accepted", TERRAIN),
    ]


def test_noise_alone_is_no_utterance(cockpit):
    noise = np.random.default_rng(0).normal(0, 0.1, 30 * RATE)
    assert list(Listener(cockpit).listen(noise)) == []


def test_a_dead_input_is_reported_once(cockpit):
    (fault,) = Listener(cockpit).listen(np.zeros(10 * RATE))
    assert (type(fault), fault.code, fault.start) == (Fault, "only_zeros", 0)


def test_lost_sound_spoils_its_command_and_keeps_the_clock(cockpit):
    audio = stream(1, HEADING, 2, TERRAIN, 1)[:, None]
    cut = round(1.7 * RATE)
    chunks = [Chunk(audio[:cut], RATE), Chunk(audio[cut + RATE // 4 :], RATE, lost_s=0.25)]
    events = list(Listener(cockpit).listen(chunks))
    assert [event.code for event in events if isinstance(event, Fault)] == ["overrun"]
    assert [result.reason for result in results(events)] == ["interrupted", None]
    whole = results(Listener(cockpit).listen(audio))
    assert results(events)[1].start == pytest.approx(whole[1].start, abs=0.06)


def test_a_stale_command_does_not_fire(cockpit):
    late = Chunk(stream(1, TERRAIN, 1)[:, None], RATE, heard_at=time.monotonic() - 5)
    assert [(r.text, r.reason) for r in results(Listener(cockpit).listen([late]))] == [
        ("", "stale")
    ]


def test_memory_stays_flat(cockpit):
    listener, minute, sizes = Listener(cockpit), stream(4, TERRAIN, 5), []
    tracemalloc.start()
    for _ in range(12):
        assert len(results(listener.feed(minute))) == 1
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[-1] - sizes[3] < 200_000


def test_stations_have_their_own_grammars_and_ignore_each_others_voices(cockpit, grammar_of):
    one, two = stream(1, TERRAIN, 6)[: 7 * RATE], stream(4, "good morning", 6)[: 7 * RATE]
    audio = np.column_stack([one + 0.2 * np.roll(two, 40), two + 0.2 * np.roll(one, 40)])
    greeter = cockpit.with_grammar(grammar_of("good morning", TERRAIN))
    stations = Stations([Listener(cockpit, channel=1), Listener(greeter, channel=2)])
    heard = results(stations.listen(audio))
    assert [(r.channel, r.text) for r in heard if r.accepted] == [(1, TERRAIN), (2, "good morning")]
    assert "crosstalk" in [result.reason for result in heard]


def test_a_file_of_any_rate(cockpit, write):
    audio = Resampler(RATE, 48_000).finish(stream(1, TERRAIN, 1)[None])[0]
    assert texts(Listener(cockpit), write(wav(audio, 48_000), "a.wav")) == [TERRAIN]


def test_bad_input_is_named(cockpit):
    for chunk, words in [
        (np.full(9, np.nan), "NaN"),
        (["a"], "must be bytes"),
        (say(TERRAIN), "2"),
    ]:
        with pytest.raises(AudioError, match=words):
            Listener(cockpit, channel=2).feed(chunk)
    for options in ({"pause_s": 0}, {"endpoints": "x"}, {"channel": 0}, {"colour": 1}):
        with pytest.raises(OptionError):
            Listener(cockpit, **options)
    with pytest.raises(OptionError, match="push_to_talk"):
        Listener(cockpit).press()


def test_frames_may_be_lists_of_integers(cockpit):
    frames = np.array_split((stream(0.5, "terrain on", 1) * 32767).astype(int), 60)
    events = Listener(cockpit).listen(frame.tolist() for frame in frames)
    assert [event.text for event in events if isinstance(event, Result)] == ["terrain on"]
