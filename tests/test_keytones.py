"""Key tones at each of their limits, and a line's echo."""

import numpy as np
import pytest

from sayagain.audio.files import read_audio
from sayagain.audio.resample import Resampler
from sayagain.signal.echo import SENT, EchoGuard
from sayagain.signal.keytones import COLUMNS_HZ, KEYS, ROWS_HZ, KeyTones, bong
from tests.conftest import RATE, SHARED, needs_shared, say


def narrow(samples):
    return Resampler(RATE, 8000).finish(samples[None])[0]


def tones(keys, on_ms=40, off_ms=50, tune=(1, 1), gains_db=(0, 0), snr_db=99, gap_ms=0):
    rng, pieces, times = np.random.default_rng(0), [np.zeros(413)], np.arange(8 * on_ms) / 8000
    for key in keys:
        row, column = divmod(KEYS.index(key), 4)
        pair = zip((ROWS_HZ[row], COLUMNS_HZ[column]), tune, gains_db, strict=True)
        tone = sum(
            0.2 * 10 ** (db / 20) * np.sin(2 * np.pi * (hz * off * times + rng.random()))
            for hz, off, db in pair
        )
        tone[len(tone) // 2 :][: 8 * gap_ms] = 0
        pieces += [tone, np.zeros(8 * off_ms + rng.integers(8))]
    joined = np.concatenate(pieces)
    return (joined + rng.normal(0, tone.std() * 10 ** (-snr_db / 20), len(joined))).astype("f")


def heard(samples, size=173):
    detector = KeyTones()
    return "".join(detector.hear(samples[at : at + size]) for at in range(0, len(samples), size))


@pytest.mark.parametrize(
    "limit",
    [
        {},
        {"off_ms": 40},
        *({"tune": (low, high)} for low in (0.985, 1.015) for high in (0.985, 1.015)),
        {"gains_db": (0, -8)},
        {"gains_db": (-4, 0)},
        {"gains_db": (-26, -26)},
        {"snr_db": 15},
        {"on_ms": 120, "gap_ms": 10},
        {"on_ms": 2000},
    ],
    ids=str,
)
def test_every_key_is_heard_once(limit):
    keys = "".join(key * 2 for key in KEYS) * 3
    assert heard(tones(keys, **limit)) == keys


@pytest.mark.parametrize(
    "limit",
    [
        {"on_ms": 23},
        *(
            {"tune": tune, "on_ms": 100}
            for tune in [(0.965, 1), (1.035, 1), (1, 0.965), (1, 1.035)]
        ),
        {"gains_db": (0, -99)},
        {"gains_db": (-45, -45)},
    ],
    ids=str,
)
def test_what_is_no_key(limit):
    assert heard(tones(KEYS * 5, **limit)) == ""


def test_the_bong_starts_with_the_hash_key():
    assert (len(bong(8000)), heard(bong(8000))) == (480 + 7520, "#")


@needs_shared
def test_recorded_keys_and_no_key_in_real_speech():
    files = list((SHARED / "samples" / "dtmf").rglob("*.wav"))
    names = (f.stem.partition("--")[0].translate(str.maketrans("sp", "*#", "Pd")) for f in files)
    assert [heard(narrow(read_audio(file).samples[0])) for file in files] == list(names)
    talk = (SHARED / "corpora" / "reading").rglob("*.flac")
    assert "".join(heard(narrow(read_audio(file).mono()), 8000) for file in talk) == ""


def guarded(back, sent):
    guard, sent = EchoGuard(), np.pad(sent, (SENT, len(back)))
    pieces = (
        guard.clean(back[at : at + 480], sent[at + 480 :][:SENT]) for at in range(0, len(back), 480)
    )
    return np.concatenate(list(pieces))


@pytest.mark.parametrize(("delay", "gain"), [(40, 1), (800, 0.3), (5000, 0.05)])
def test_an_echo_is_taken_out_and_a_voice_is_not(delay, gain):
    prompt, rng = narrow(say("Will you pay for the call? Say yes or no.")), np.random.default_rng(0)
    echo = np.pad(np.convolve(prompt, gain * np.array([0.3, 0.8, -0.3, 0.1])), (delay, 0))
    hiss = rng.normal(0, 2e-4, len(echo))
    assert np.abs(guarded((echo + hiss).astype("f"), prompt)).max() < 0.003
    voice = (np.resize(narrow(say("no thank you, not today", 1.2)), len(echo)) + hiss).astype("f")
    assert np.corrcoef(guarded(voice, prompt), voice)[0, 1] > 0.98
