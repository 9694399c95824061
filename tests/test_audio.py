import base64
import io

import av
import numpy as np
import pytest
import soundfile

from sayagain import AudioError
from sayagain.audio.clip import Clip
from sayagain.audio.files import read_audio
from sayagain.audio.mp3 import base64_mp3
from sayagain.signal.endpoints import find_activity
from sayagain.signal.noise import add_noise
from sayagain.signal.spectrum import mel_power
from tests.conftest import HEADING, RATE, SHARED, needs_shared, say

SPEECH = soundfile.read(HEADING, dtype="float32")[0]


def wav(samples, rate=RATE, subtype="PCM_16", kind="WAV"):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, subtype, format=kind)
    return file.getvalue()


def encode(container, codec, rate, layout):
    file = io.BytesIO()
    with av.open(file, "w", container) as output:
        stream = output.add_stream(codec, rate=rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(SPEECH[None], "flt", "mono")
        frame.sample_rate, frame.pts = RATE, 0
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def assert_heading(result):
    assert (result.status, result.slots) == ("accepted", {"heading": 270})


@pytest.mark.parametrize(
    "subtype",
    ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW", "IMA_ADPCM"],
)
def test_wav_samples_match_libsndfile(subtype):
    data = wav(np.stack([SPEECH, SPEECH[::-1]], axis=1), subtype=subtype)
    expected = soundfile.read(io.BytesIO(data))[0].T
    np.testing.assert_allclose(read_audio(data).samples, expected, atol=1e-6)


@needs_shared
@pytest.mark.parametrize(
    "path", sorted(SHARED.glob("samples/audio/wav/*.wav")), ids=lambda p: p.name
)
def test_wav_files_from_other_programs(path):
    if path.name.startswith("RIFX"):
        with pytest.raises(AudioError, match="RIFX"):
            read_audio(path)
        return
    expected = Clip.from_array(*soundfile.read(path)).samples
    np.testing.assert_allclose(read_audio(path).samples, expected, atol=1e-4)


@pytest.mark.parametrize(
    "form",
    [
        ("flac", "flac", 96_000, "mono"),
        ("mp3", "mp3", 44_100, "stereo"),
        ("ogg", "libopus", 48_000, "mono"),
        ("ipod", "aac", 44_100, "stereo"),
        ("ipod", "aac", 48_000, "7.1"),
        ("webm", "libopus", 48_000, "stereo"),
        ("wav", "pcm_alaw", 8_000, "mono"),
    ],
)
def test_formats_are_told_by_content(cockpit, write, form):
    assert_heading(cockpit.recognize(write(encode(*form), "wrong name é.txt")))


def test_vorbis(cockpit):
    assert_heading(cockpit.recognize(io.BytesIO(wav(SPEECH, subtype="VORBIS", kind="OGG"))))


def test_wav_header_without_a_length(cockpit):
    data = bytearray(wav(SPEECH))
    data[4:8] = data[40:44] = b"\xff" * 4
    assert_heading(cockpit.recognize(bytes(data)))


@pytest.mark.parametrize(
    "samples",
    [
        SPEECH.astype(np.float64) * 1e-5,
        SPEECH * 30_000,
        SPEECH * 0.1 + 0.6,
        (SPEECH * 20).clip(-1, 1),
        (SPEECH * 30_000).astype(np.int16),
        (SPEECH * 30_000).astype(">i2"),
        (SPEECH * 30_000).astype(np.int32),
        (SPEECH * 30_000).astype(int).tolist(),
        (SPEECH * 127 + 128).astype(np.uint8),
        np.stack([SPEECH, -SPEECH]),
        np.stack([0 * SPEECH, SPEECH], axis=1),
        np.stack([0 * SPEECH + 0.9, *[SPEECH, -SPEECH] * 6], axis=1),
        SPEECH[:, None],
    ],
)
def test_any_level_offset_type_and_channels(cockpit, samples):
    assert_heading(cockpit.recognize(samples, sample_rate=RATE))


@pytest.mark.parametrize("rate", [8_000, 11_025, 44_100, 192_000])
def test_resampling_keeps_pitch_and_length(rate):
    clip = Clip.from_array(np.sin(2 * np.pi * 440 * np.arange(rate) / rate), rate)
    expected = np.sin(2 * np.pi * 440 * np.arange(RATE) / RATE)
    assert clip.duration_s == pytest.approx(1, abs=0.001)
    np.testing.assert_allclose(clip.samples[0, 100:15_900], expected[100:15_900], atol=0.01)


@pytest.mark.parametrize(
    ("audio", "reason", "words"),
    [
        (b"", "empty", "empty"),
        (wav(np.zeros(0)), "empty", "no samples"),
        (b"just some text\n" * 50, "unreadable", "not audio"),
        (wav(SPEECH, kind="FLAC")[:9000], "unreadable", "damaged"),
        (b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.wav\n", "unreadable", "not audio"),
        (wav(SPEECH * np.nan, subtype="FLOAT"), "not_finite", "NaN"),
        (wav(SPEECH, rate=100), "unsupported", "100 Hz"),
        ("no such file.wav", "not_found", "No such file"),
        (".", "unreadable", "cannot read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_errors_that_name_the_cause(cockpit, audio, reason, words):
    result = cockpit.recognize(audio)
    assert (result.status, result.reason, result.intent) == ("error", reason, None)
    assert words in result.detail


@pytest.mark.parametrize(
    ("samples", "reason"),
    [
        (np.append(SPEECH, np.nan), "not_finite"),
        (np.append(SPEECH, -np.inf), "not_finite"),
        (np.zeros(0), "empty"),
        (np.zeros((9, 9, 9)), "unreadable"),
        (SPEECH.astype(complex), "unreadable"),
    ],
)
def test_bad_arrays_are_errors(cockpit, samples, reason):
    result = cockpit.recognize(samples, sample_rate=RATE)
    assert (result.status, result.reason) == ("error", reason)


@pytest.mark.parametrize("seed", range(4))
def test_corrupted_files_never_raise_anything_else(seed):
    rng = np.random.default_rng(seed)
    outcomes = set()
    for original in (wav(SPEECH), wav(SPEECH, kind="FLAC"), encode("ipod", "aac", 44_100, "mono")):
        for _ in range(15):
            data = np.frombuffer(original, np.uint8).copy()
            data[rng.integers(0, rng.choice([60, len(data)]), 4)] = rng.integers(0, 256, 4)
            try:
                outcomes.add(bool(np.isfinite(read_audio(data.tobytes()).samples).all()))
            except AudioError as error:
                outcomes.add(error.code)
    assert True in outcomes
    assert False not in outcomes


@pytest.mark.parametrize("seed", range(5))
def test_activity_keeps_a_planted_sound_and_drops_the_rest(seed):
    rng = np.random.default_rng(seed)
    samples = rng.normal(0, 0.003, 6 * RATE).astype(np.float32)
    start = int(rng.integers(100, 400))
    samples[start * 160 :][: RATE // 2] += 0.3 * np.sin(np.arange(RATE // 2) * rng.uniform(0.1, 1))
    kept = find_activity(mel_power(samples)).kept
    assert start - 20 <= kept[0] <= start - 5
    assert start + 55 <= kept[-1] <= start + 75


@pytest.mark.parametrize("snr_db", [0, 12])
def test_noise_is_mixed_at_the_stated_ratio(snr_db):
    tone = np.sin(np.arange(20_480) * 0.3, dtype=np.float32)
    hum = np.sin(np.arange(999) * 2 * np.pi / 9, dtype=np.float32)
    mixed = add_noise(tone, hum, snr_db, np.random.default_rng(0))
    noise, both = np.mean(mixed[:4000] ** 2), np.mean(mixed[4000:-4000] ** 2)
    assert len(mixed) == len(tone) + RATE // 2
    assert 10 * np.log10(both / noise - 1) == pytest.approx(snr_db, abs=0.1)


def test_zeros_in_an_mp3_are_padding_only_at_its_end(cockpit):
    sound = base64.b64decode(base64_mp3([say("gear down")[None]], 32_000))
    assert cockpit.recognize(sound + bytes(500), threshold=0).text == "gear down"
    assert cockpit.recognize(sound[:2000] + bytes(1000) + sound[3000:]).reason == "unreadable"
