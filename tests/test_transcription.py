"""The transcriber, with the real network, on synthesised speech."""

import re

import numpy as np
import pytest

from benchmarks.corpora import read_corpus
from sayagain.audio.files import read_audio
from sayagain.errors import AudioError, OptionError
from sayagain.transcription.outputs import saved
from sayagain.transcription.terms import MAX_TERMS, read_terms
from sayagain.transcription.transcriber import Transcriber
from tests.conftest import RATE, SHARED, needs_shared, stream, wav

BRIDGE = "the bridge is closed so take the north road"
FUEL = "we have enough water for another hour"
READY = "tell me when you are ready"


def plain(text):
    return " ".join(re.findall(r"[\w']+", text.lower()))


def said(turns):
    return [(turn.speaker, plain(turn.text)) for turn in turns]


def side_by_side(*tracks):
    longest = max(map(len, tracks))
    return np.stack([np.pad(track, (0, longest - len(track))) for track in tracks], axis=1)


@pytest.fixture(scope="module")
def transcriber(network):
    return Transcriber(network)


@pytest.fixture(scope="module")
def talk():
    """Two microphones. The second speaker answers at once, so no pause parts the voices."""
    return side_by_side(
        stream(0.5, BRIDGE, 4.0, READY, 0.5), stream(len(stream(0.6, BRIDGE)) / RATE, FUEL)
    )


TALK = [("Ann", BRIDGE), ("Bob", FUEL), ("Ann", READY)]


def test_turns_have_their_words_and_times(transcriber, write):
    path = write(wav(stream(1.0, BRIDGE, 1.2, FUEL, 0.5)), "one.wav")
    first, second = transcriber.turns([path])
    assert said([first, second]) == [("Speaker 1", BRIDGE), ("Speaker 1", FUEL)]
    ended = len(stream(1.0, BRIDGE)) / RATE
    assert (first.start, first.end, second.start) == pytest.approx((1, ended, ended + 1.2), abs=0.3)
    times = [time for word in first.words for time in word[1:]]
    assert times == sorted(times)
    assert (first.file, first.channel) == (str(path), None)


def test_speech_longer_than_the_networks_window_loses_nothing(transcriber):
    sentences = [BRIDGE, FUEL, READY] * 5
    samples = stream(*(part for text in sentences for part in (text, 0.3)))
    assert len(samples) > 30 * RATE
    written = " ".join(turn.text for turn in transcriber.follow([samples], RATE))
    assert plain(written) == " ".join(sentences)


def test_a_neighbours_voice_is_not_written_twice(transcriber, talk, write):
    path = write(wav(talk + 0.2 * np.roll(talk[:, ::-1], 60, axis=0)), "both.wav")
    turns = list(transcriber.turns([path], speakers=["Ann", "Bob"]))
    assert said(turns) == TALK
    assert [turn.channel for turn in transcriber.turns([path])] == [1, 2, 1]


def test_files_are_speakers_who_may_talk_at_once(transcriber, write):
    ann = write(wav(stream(0.5, BRIDGE, 1.0)), "Ann.wav")
    bob = write(wav(np.repeat(stream(1.0, FUEL) / 3, 2), 2 * RATE), "Bob.wav")
    assert said(transcriber.turns([bob, ann])) == TALK[:2]


@pytest.mark.parametrize("gain", [1, -1, 0.7, 0.2, 0])
def test_channels_with_the_same_sound_are_one_speaker(transcriber, write, gain):
    samples = stream(0.5, READY, 0.5)
    path = write(wav(side_by_side(samples, gain * samples)), "stereo.wav")
    assert said(transcriber.turns([path])) == [("Speaker 1", READY)]
    assert said(transcriber.follow([side_by_side(samples, gain * samples)], RATE)) == [
        ("Speaker 1", READY)
    ]


def test_live_turns_come_before_the_end_whatever_the_chunks(transcriber, talk):
    samples = np.pad(talk, ((0, 6 * RATE), (0, 0)))
    chunks = iter(np.array_split(samples, 400))
    turns = transcriber.follow(chunks, RATE, speakers=["Ann", "Bob"])
    early = [next(turns) for _ in TALK]
    assert list(chunks)
    assert said(early) == TALK
    assert early == list(transcriber.follow([samples], RATE, speakers=["Ann", "Bob"]))


def test_nothing_is_written_for_silence_noise_or_tones(transcriber):
    rng, time = np.random.default_rng(0), np.arange(6 * RATE) / RATE
    swells = np.sin(2 * np.pi * time).clip(0)
    hiss = rng.normal(0, 0.1, len(time))
    siren = np.sign(np.sin(2 * np.pi * 180 * time + 30 * np.sin(5 * time)))
    for sound in (0 * time, hiss, hiss * swells, 0.3 * siren * swells):
        assert list(transcriber.follow([sound], RATE)) == []


def test_terms_are_favoured_only_where_they_are_said(transcriber, network):
    samples = stream(0.5, "ask Doctor Shevchuk to meet us near Kandara", 2.5, BRIDGE, 0.5)
    favouring = Transcriber(network, terms=["Shevchuk", "Khandara", "Bridget", "Northrop"])
    named, other = favouring.follow([samples], RATE)
    assert plain(named.text).endswith(" shevchuk to meet us near khandara")
    assert plain(other.text) == BRIDGE
    assert "Khandara" not in next(transcriber.follow([samples], RATE)).text


def test_a_stopped_run_carries_on(transcriber, network, write, tmp_path, monkeypatch):
    path = write(wav(stream(0.5, BRIDGE, 3.0, FUEL, 3.0, READY)), "long.wav")
    monkeypatch.setenv("SAYAGAIN_CACHE", str(tmp_path / "cache"))
    heard, encode = [], network.encode
    monkeypatch.setattr(network, "encode", lambda mel: heard.append(len(mel)) or encode(mel))
    whole = list(transcriber.turns([path]))
    assert len(heard) == len(whole) == 3

    stopped = transcriber.turns([path])
    assert [next(stopped), next(stopped)] == whole[:2]
    stopped.close()
    heard.clear()
    assert list(transcriber.turns([path])) == whole
    assert len(heard) == 1
    assert not list((tmp_path / "cache").rglob("*.sqlite*"))

    next(transcriber.turns([path]))
    path.write_bytes(wav(stream(0.5, READY)))
    assert said(transcriber.turns([path])) == [("Speaker 1", READY)]

    next(transcriber.turns([path]))
    next((tmp_path / "cache").rglob("*.sqlite")).write_bytes(b"damaged" * 200)
    with pytest.warns(UserWarning, match="cannot be resumed"):
        assert said(transcriber.turns([path])) == [("Speaker 1", READY)]


def test_what_came_before_a_fault_is_written(transcriber):
    turns = transcriber.follow([stream(0.5, READY, 0.6), np.full(99, np.nan)], RATE)
    assert plain(next(turns).text) == READY
    with pytest.raises(AudioError, match="NaN"):
        next(turns)


def test_wrong_languages_speakers_and_channels_are_refused(transcriber, network, talk, write):
    with pytest.raises(OptionError, match="does not speak 'de'"):
        Transcriber(network, language="de-AT")
    with pytest.raises(OptionError, match="which makes 2"):
        list(transcriber.turns([write(wav(talk), "two.wav")], speakers=["A", "B", "C"]))
    with pytest.raises(OptionError, match="16 is the most"):
        list(transcriber.follow([np.zeros((RATE, 17))], RATE))


@pytest.mark.parametrize(
    "saved",
    [
        b"medevac\nO'Hare\nGrid 7\n",
        "\ufeffmedevac\r\n\r\n  O\u2019Hare \r\nGrid\xa07".encode(),
        "medevac\tO'Hare\tGrid 7".encode("utf-16"),
        b'# call signs, and places\n"medevac", "O\'Hare";Grid 7,,\nmedevac',
        b"- medevac\n* O'Hare\n3. Grid 7\n---\n",
        b"sep=;\nmedevac;O'Hare;Grid 7.",
    ],
)
def test_terms_are_read_as_people_save_them(write, saved):
    assert read_terms(write(saved, "terms.txt")) == ["medevac", "O'Hare", "Grid 7"]


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("\n\n", "no terms"),
        ("word " * 40, "is not a term"),
        ("\n".join(f"term{n}" for n in range(MAX_TERMS + 1)), "more than 5,000"),
        (b"PK\3\4", "workbook"),
        ("\x1b[32mmedevac", "control character"),
    ],
    ids=["empty", "prose", "many", "workbook", "colour"],
)
def test_faulty_terms_are_refused(write, saved, message):
    with pytest.raises(OptionError, match=message):
        read_terms(write(saved, "terms.txt"))


@needs_shared
def test_real_reading_is_written_and_real_noise_is_not(transcriber):
    for row in read_corpus(SHARED / "corpora/reading")[::20]:
        written = plain(" ".join(turn.text for turn in transcriber.turns([row.path]))).split()
        assert np.mean([word in written for word in row.text.split()]) > 0.7
    for name in ("cafe", "babble"):
        noise = read_audio(SHARED / f"corpora/noise/{name}.flac").mono()
        assert list(transcriber.follow([noise[: 15 * RATE]], RATE)) == []


def test_a_private_transcript_stays_private_when_it_is_replaced(tmp_path):
    (path := tmp_path / "turns.csv").touch(0o600)
    before = path.stat().st_mode
    with saved(path):
        pass
    assert path.stat().st_mode == before
