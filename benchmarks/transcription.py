"""Measurements of `sayagain transcribe`. Each one's docstring is its heading."""

import json
import subprocess
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.corpora import read_corpus
from benchmarks.processes import run
from benchmarks.scenes import scene, trimmed
from sayagain.audio.files import read_audio
from sayagain.audio.resample import RATE_HZ
from sayagain.lab.conditions import Condition
from sayagain.model.cache import load_network
from sayagain.signal.noise import noise_gain

PEER = Path(__file__).with_name("faster_whisper_peer.py")
PEER_SETTINGS = {"default": {}, "greedy": {"beam_size": 1, "temperature": 0}}
DEFAULT_MODEL = "base.en"
NOISES = ("kitchen", "cafe", "street", "helicopter", "babble")


@cache
def _normaliser():
    """Whisper's own, under which "Mr." is "mister" and "2" is "two"."""
    from huggingface_hub import hf_hub_download
    from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

    spellings = Path(hf_hub_download("openai/whisper-tiny.en", "normalizer.json"))
    return EnglishTextNormalizer(json.loads(spellings.read_bytes()))


def _words(text):
    return _normaliser()(text).split()


def _errors(said, written):
    """For each text, the wrong words and the spoken ones."""
    import jiwer

    found = (
        jiwer.process_words(*(" ".join(_words(text)) for text in pair))
        for pair in zip(said, written, strict=True)
    )
    counts = [(f.substitutions + f.deletions, f.insertions, len(f.references[0])) for f in found]
    return np.array([(missed + added, words) for missed, added, words in counts]).T


def _rate(said, written):
    wrong, words = _errors(said, written).sum(axis=1)
    return f"{wrong / words:.1%} ({wrong}/{words})"


def _rows(bench, corpus="reading"):
    return read_corpus(bench.options.corpora / corpus, bench.options.part)[: bench.options.limit]


def _save(bench, name, samples):
    soundfile.write(path := bench.scratch / f"{name}.wav", samples, RATE_HZ)
    return path


def _turns(*arguments, model=DEFAULT_MODEL):
    load_network(model)  # fetched now, not while timed
    done = run("-m", "sayagain", "transcribe", *arguments, "--json", "--model", model)
    return [json.loads(line) for line in done.lines], done


def _texts(files, *options, model=DEFAULT_MODEL):
    turns, done = _turns(*files, "--separate", *options, model=model)
    texts = defaultdict(str)
    for turn in turns:
        texts[turn["file"]] += f" {turn['text']}"
    return [texts[str(file)] for file in files], done


def _peer(bench, model, files, settings):
    from ctranslate2.converters import TransformersConverter

    if not (folder := bench.scratch / model).exists():
        converter = TransformersConverter(f"openai/whisper-{model}", copy_files=["tokenizer.json"])
        converter.convert(folder, quantization="int8")
    return run(PEER, folder, json.dumps(settings), *files)


def transcribe(bench):
    """word error on reading and CPU time, launch included, beside faster-whisper"""
    rows = _rows(bench)
    said, files = [row.text for row in rows], [row.path for row in rows]
    draws = np.random.default_rng(0).integers(len(rows), size=(2000, len(rows)))
    for model in dict.fromkeys([bench.options.model, DEFAULT_MODEL]):
        texts, done = _texts(files, model=model)
        print(f"  {model}: {_rate(said, texts)}, {done.cpu_s:.1f} s, {done.peak_mb:.0f} MB")
        wrong, words = _errors(said, texts)
        for name, settings in {} if bench.options.no_peer else PEER_SETTINGS.items():
            peer = _peer(bench, model, files, settings)
            more = (wrong - _errors(said, peer.lines)[0])[draws].sum(1) / words[draws].sum(1)
            low, high = np.percentile(100 * more, [2.5, 97.5])
            print(
                f"    faster-whisper {name}: {_rate(said, peer.lines)}, {peer.cpu_s:.1f} s, "
                f"{peer.peak_mb:.0f} MB | ours less theirs {low:+.1f} to {high:+.1f} points, "
                f"CPU ratio {done.cpu_s / peer.cpu_s:.2f}",
                flush=True,
            )


def transcribe_models(bench):
    """word error on reading: clean, in kitchen noise at 12 dB, and by telephone"""
    rows, rng = _rows(bench), np.random.default_rng(0)
    conditions = Condition(), Condition(noise=bench.noise("kitchen"), snr_db=12)
    conditions += (Condition(telephone=True),)
    clips = [condition.apply(row.clip(), rng) for condition in conditions for row in rows]
    files = [_save(bench, f"clip{n}", clip.mono() / 2) for n, clip in enumerate(clips)]
    hours = sum(clip.duration_s for clip in clips) / 3600
    for model in ("tiny.en", "base.en", "small.en"):
        texts, done = _texts(files, model=model)
        said = [row.text for row in rows]
        rates = ", ".join(_rate(said, own) for own in np.reshape(texts, (len(conditions), -1)))
        cost = f"{done.cpu_s / 60 / hours:.1f} minutes of CPU an hour, {done.peak_mb:.0f} MB"
        print(f"  {model}: {rates}; {cost}", flush=True)


def transcribe_silence(bench):
    """files in which words are written, though nobody speaks; and single words that are lost"""
    words, hiss = _rows(bench, "words"), np.random.default_rng(0).normal(0, 0.01, 60 * RATE_HZ)
    noises = [read_audio(bench.noise(name)).mono() / 2 for name in NOISES]
    groups = {
        "silence and hiss": [_save(bench, "silence", 0 * hiss), _save(bench, "hiss", hiss)],
        "noise, second halves": [
            _save(bench, name, noise[len(noise) // 2 :])
            for name, noise in zip(NOISES, noises, strict=True)
        ],
        "sounds": [row.path for row in _rows(bench, "sounds")],
    }
    for name, files in groups.items():
        written = {"ours": _texts(files)[0]}
        if not bench.options.no_peer:
            for label, settings in {"default": {}, "with VAD": {"vad_filter": True}}.items():
                peer = _peer(bench, DEFAULT_MODEL, files, settings)
                written[f"faster-whisper {label}"] = peer.lines
        counts = {who: [len(_words(text)) for text in texts] for who, texts in written.items()}
        shown = (f"{who} {np.count_nonzero(n)} ({sum(n)} words)" for who, n in counts.items())
        print(f"  {name}, {len(files)} files: {' | '.join(shown)}", flush=True)
    spoken = [row for row in words if row.text][::4]
    files = [_save(bench, f"word{n}", row.clip().samples[0]) for n, row in enumerate(spoken)]
    print(f"  single words: nothing is written for {_texts(files)[0].count('')} of {len(files)}")


def transcribe_terms(bench):
    """favouring the words of reading that take several tokens, and others that are not said"""
    rows, vocabulary = _rows(bench), load_network(DEFAULT_MODEL).vocabulary
    said, files = [row.text for row in rows], [row.path for row in rows]

    def rare(text):
        long = {word for word in text.split() if word.isalpha() and len(word) > 4}
        return {word for word in long if len(vocabulary.encode(f" {word}")) > 1}

    terms = rare(" ".join(said)) & set(_words(" ".join(said)))
    talk = " ".join(path.read_text() for path in bench.options.corpora.glob("teams/*/turns.csv"))
    absent = sorted(rare(talk.lower()) - set(" ".join(said).split()))
    absent = np.random.default_rng(0).permutation(absent).tolist()
    lists = {"none": set(), "those said": terms, "a few not said": set(absent[:40])}
    lists |= {"many not said": set(absent), "those and the many": terms | set(absent)}
    for name, listed in lists.items():
        (path := bench.scratch / "terms.txt").write_text("\n".join(listed))
        texts, done = _texts(files, *(["--terms", path] if listed else []))
        pairs = [(_words(one), _words(other)) for one, other in zip(said, texts, strict=True)]
        found = [word in written for spoken, written in pairs for word in spoken if word in terms]
        false = sum(word in listed - set(spoken) for spoken, written in pairs for word in written)
        print(
            f"  {name} ({len(listed)}): {_rate(said, texts)}, {sum(found)} of {len(found)} rare "
            f"words right, {false} terms put in wrongly, {done.cpu_s:.1f} s",
            flush=True,
        )


def transcribe_tracks(bench):
    """two readers take turns that overlap by up to a second, each heard on the other's channel"""
    by_speaker, rng = defaultdict(list), np.random.default_rng(0)
    for row in _rows(bench):
        by_speaker[row.speaker].append(row)
    pair, at, placed = list(by_speaker.values())[:2], RATE_HZ, []
    for rows in zip(*pair, strict=False):
        for channel, row in enumerate(rows):
            clip = trimmed(row.samples())
            placed.append((channel, at, clip / noise_gain(clip, np.full(2048, 0.1), 0)))
            at += len(clip) + round(rng.uniform(-1, 1) * RATE_HZ)
    voices = np.zeros((2, at + 2 * RATE_HZ))
    for channel, start, clip in placed:
        voices[channel, start : start + len(clip)] += clip
    # The voice comes after 5 ms, and then as much again in echoes that die away in 0.3 s.
    echoes = rng.normal(size=4800) * np.logspace(0, -3, 4800)
    room = np.r_[np.zeros(80), 1, echoes / np.linalg.norm(echoes)] / np.sqrt(2)
    size = 1 << (voices.shape[1] + len(room)).bit_length()
    leaks = np.fft.irfft(np.fft.rfft(voices[::-1], size) * np.fft.rfft(room, size))
    hiss = rng.normal(0, 3e-4, voices.shape)
    for under_db in (np.inf, 20, 10):
        heard = voices + leaks[:, : voices.shape[1]] * 10 ** (-under_db / 20) + hiss
        turns, _ = _turns(_save(bench, "tracks", heard.T / np.abs(heard).max() / 2))
        texts = [" ".join(t["text"] for t in turns if t["channel"] == n) for n in (1, 2)]
        said = [
            " ".join(row.text for row in own) for own in zip(*zip(*pair, strict=False), strict=True)
        ]
        print(f"  the neighbour {under_db} dB down: {_rate(said, texts)}", flush=True)


def transcribe_hours(bench):
    """reading over and over in kitchen noise at 24 dB; whole, and killed half way"""
    rows, model, rng = _rows(bench), bench.options.model, np.random.default_rng(0)
    noise, path = read_audio(bench.noise("kitchen")).mono(), bench.scratch / "long.flac"
    for minutes in (10, 180):
        with soundfile.SoundFile(path, "w", RATE_HZ, 1) as file:
            while (left := minutes * 60 * RATE_HZ - file.frames) > 0:
                file.write(scene(rows, noise, 24, rng.uniform(1, 4), rng)[0][:left])
        whole, done = _turns(path, model=model)
        cost = f"{done.cpu_s:.0f} s, {done.peak_mb:.0f} MB"
        print(f"  {minutes} minutes: {len(whole)} turns, {cost}", flush=True)
    command = [sys.executable, "-m", "sayagain", "transcribe", path, "--json", "--model", model]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        next(line for line in process.stdout if json.loads(line)["start"] > 90 * 60)
        process.kill()
    again, resumed = _turns(path, model=model)
    print(
        f"  carried on in {resumed.cpu_s:.0f} s, {resumed.peak_mb:.0f} MB; "
        f"the turns are {'the same' if again == whole else 'DIFFERENT'}"
    )


SUITES = {
    suite.__name__: suite
    for suite in (
        transcribe,
        transcribe_models,
        transcribe_silence,
        transcribe_terms,
        transcribe_tracks,
        transcribe_hours,
    )
}
