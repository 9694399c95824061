"""Measurements with a profile. Each one's docstring is its heading."""

import json
import time
from dataclasses import replace
from itertools import compress

import numpy as np

import sayagain
from benchmarks.bench import share
from benchmarks.corpora import join, read_corpus
from benchmarks.processes import run
from benchmarks.voices import draws, enrol, pooled, recogniser, spoken, trials
from sayagain.engines.names import ENGINES
from sayagain.engines.papers.templates import Templates
from sayagain.engines.sound import Sound
from sayagain.lab.rates import calibration_error


def _report(label, scores):
    wrong = scores.accepted & ~scores.first_right
    error = calibration_error(scores.confidence, scores.first_right)
    print(
        f"  {label:36} first choice {share(scores.first_right)}, right {np.mean(scores.right):.1%},"
        f" wrong {wrong.sum()}, calibration error {error:.3f}",
        flush=True,
    )


def _rest(bench, corpus, takes, *, noise=None, count=3, engine="whisper"):
    recognizer = recogniser(bench, f"{corpus}/grammar.yaml", engine)
    return pooled(
        trial
        for draw in draws(bench, corpus, takes, count=count, engine=engine)
        for trial in trials(recognizer, draw.profile, spoken(bench, draw.rest, draw.rng, noise))
    )


def enrolled(bench):
    """every word enrolled; three random draws of the takes"""
    for corpus, takes, noise in [
        ("digits", 3, None),
        ("digits", 3, "babble"),
        ("arabic", 1, None),
        ("arabic", 3, None),
        ("arabic", 3, "babble"),
    ]:
        label = f"{corpus}, {takes} of each{', 10 dB babble' * bool(noise)}"
        _report(label, _rest(bench, corpus, takes, noise=noise))


def half(bench):
    """half the words enrolled, three takes of each; and someone else's profile"""
    recognizer, inside, outside = recogniser(bench, "arabic/grammar.yaml"), [], []
    for draw in draws(bench, "arabic", 3, half=True, count=4):
        outcomes = trials(recognizer, draw.profile, spoken(bench, draw.rest, draw.rng))
        for row, outcome in zip(draw.rest, outcomes, strict=True):
            (inside if row.text in draw.profile.words else outside).append(outcome)
    accepted, lost = share(pooled(outside).accepted), share(~pooled(inside).right)
    print(f"  arabic: the other half accepted {accepted}, enrolled words lost {lost}")

    recognizer = recogniser(bench, "digits/grammar.yaml")
    for noise in (None, "babble"):
        own, none, left_out = [], [], []
        for draw in draws(bench, "digits", 3, half=True, count=3):
            left_out += [row.text not in draw.profile.words for row in draw.rest]
            utterances = list(spoken(bench, draw.rest, draw.rng, noise))
            own += trials(recognizer, draw.profile, utterances)
            none += trials(recognizer, None, utterances)
        for label, chosen in [("other", left_out), ("enrolled", np.logical_not(left_out))]:
            _report(f"{label} digits{', babble' * bool(noise)}", pooled(compress(own, chosen)))
            _report("  with no profile", pooled(compress(none, chosen)))

    english = read_corpus(bench.options.corpora / "words", bench.options.part)
    both, own, none = recogniser(bench, "arabic/grammar.yaml"), [], []
    for draw in draws(bench, "arabic", 3, half=True, count=2):
        rows = [row for row in english if sayagain.parse(both.grammar, row.text).accepted]
        rows = [row for row in rows if row.text not in draw.profile.words]
        own += trials(both, draw.profile, spoken(bench, rows, None))
        none += trials(both, None, spoken(bench, rows, None))
    _report("English words, an Arabic profile", pooled(own))
    _report("  with no profile", pooled(none))

    rows = [row for row in english if sayagain.parse(recognizer.grammar, row.text).accepted]
    utterances = list(spoken(bench, rows, None))
    borrowed = (trials(recognizer, d.profile, utterances) for d in draws(bench, "digits", 3))
    _report("digits of words, another's profile", pooled(t for own in borrowed for t in own))
    _report("  with no profile", pooled(trials(recognizer, None, utterances)))


def connected(bench):
    """enrolled words in strings and sentences, joined from single recordings and hurried"""
    for engine, corpus, takes in [
        ("whisper", "digits", 3),
        ("whisper", "arabic", 3),
        ("templates", "digits", 10),
    ]:
        outcomes, none = [], []
        for draw in draws(bench, corpus, takes, engine=engine):
            grammar = _grammar(bench, "{word:a} {word:b} {word:c} [{word:d} [{word:e}]]", draw)
            recognizer = recogniser(bench, grammar, engine)
            strings = [draw.rng.choice(draw.rest, draw.rng.integers(3, 6)) for _ in range(60)]
            utterances = [_joined(rows) for rows in strings]
            outcomes += trials(recognizer, draw.profile, utterances)
            if (engine, corpus) == ("whisper", "digits"):
                none += trials(recognizer, None, utterances)
        _report(f"{corpus}, 3 to 5 words, {engine}", pooled(outcomes))
        if none:
            _report("  with no profile", pooled(none))

    verbs = ("go", "stop", "left", "right", "up", "down")
    english = read_corpus(bench.options.corpora / "words", bench.options.part)
    english, outcomes, strangers = [row for row in english if row.text in verbs], [], []
    for draw in draws(bench, "arabic", 3, half=True, count=2):
        sentence = f"({'|'.join(verbs)}) {{word}}"
        recognizer = recogniser(bench, _grammar(bench, sentence, draw, without=verbs))
        for row in [row for row in draw.rest if row.text not in verbs][:100]:
            utterance = _joined([draw.rng.choice(english), row])
            known = row.text in draw.profile.words
            (outcomes if known else strangers).extend(trials(recognizer, draw.profile, [utterance]))
    _report("an English word, then an Arabic one", pooled(outcomes))
    print(f"    with one that is not in the list: accepted {share(pooled(strangers).accepted)}")

    material, outcomes, none = bench.material("strings"), [], []
    recognizer = recogniser(bench, material.grammar)
    for row in material.rows:
        none += trials(recognizer, None, [(row.samples(), row.text)])
    for draw in draws(bench, "digits", 3):
        outcomes += trials(recognizer, draw.profile, spoken(bench, material.rows, None))
    _report("real strings, another's profile", pooled(outcomes))
    _report("  with no profile", pooled(none))


def _joined(rows):
    samples, _ = join([row.samples() for row in rows], pause_s=-0.02, tempo=1.15)
    return samples, " ".join(row.text for row in rows)


def _grammar(bench, sentence, draw, without=()):
    values = [word for word in draw.profile.words if word not in without]
    intents = {"Say": {"data": [{"sentences": [sentence]}]}}
    path = bench.scratch / "enrolled.yaml"
    path.write_text(json.dumps({"intents": intents, "lists": {"word": {"values": values}}}))
    return path


def papers(bench):
    """the papers' engines: digits with 25 takes of each, and arabic with 3"""
    for engine in (name for name in ENGINES[1:] if name != "hmm:mvn"):
        _report(f"digits, {engine}", _rest(bench, "digits", 25, count=2, engine=engine))
    for engine in ("ames", "tes", "templates", "hmm"):
        _report(f"arabic, {engine}", _rest(bench, "arabic", 3, count=1, engine=engine))


def profile_speed(bench):
    """enrolling, a large profile, and the templates engine's matching"""
    draw = next(draws(bench, "arabic", 3))
    manifest = bench.scratch / "enrol.csv"
    manifest.write_text("path,text\n" + "".join(f"{r.path},{r.text}\n" for r in draw.enrolled))
    done = run("-m", "sayagain", "enroll", bench.scratch / "timed.profile", "--manifest", manifest)
    print(f"  enrolling {len(draw.enrolled)} takes, launch to exit: {done.wall_s:.2f} s")

    # No corpus has 200 words from one speaker, so each speaker's word counts as its own.
    rows = [*read_corpus(bench.options.corpora / "arabic"), *_digits(bench)]
    groups = {}
    for row in rows:
        groups.setdefault((row.speaker, row.text), []).append(row)
    groups = [own[at : at + 10] for own in groups.values() for at in range(0, len(own), 25)][:200]
    read = read_corpus(bench.options.corpora / "reading")
    names = sorted({word for row in read for word in row.text.split() if len(word) > 3})[:200]
    named = [[replace(r, text=name) for r in own] for name, own in zip(names, groups, strict=True)]
    profile = enrol(bench, [row for own in named for row in own[:5]])
    grammar = _grammar(bench, "{word}", replace(draw, profile=profile))
    files = [row.path for own in named for row in own[5:]]
    command = ["-m", "sayagain", "recognize", grammar, *files, "--json", "--threads", "1"]
    plain, taught = run(*command), run(*command, "--profile", profile.path)
    print(
        f"  {len(profile.takes):,} takes of 200 words, whole process, {len(files):,} clips: "
        f"{taught.cpu_s / len(files) * 1000:.1f} ms, {taught.peak_mb:.0f} MB; with no profile "
        f"{plain.cpu_s / len(files) * 1000:.1f} ms; ratio {taught.cpu_s / plain.cpu_s:.2f}"
    )
    first = run(*command[:5], "--profile", profile.path)
    print(f"  launch to exit with that profile and one clip: {first.wall_s:.2f} s")

    model = Templates(enrol(bench, _digits(bench)[::5], "templates").takes)
    sounds = [Sound.of(row.samples()) for row in _digits(bench)[1::10]]
    matches = len(model.match(sounds[0]).warp.scores) * len(sounds)
    started = time.process_time()
    for sound in sounds:
        _ = model.match(sound).scores
    rate = matches / (time.process_time() - started)
    print(f"  templates, features included: {rate:,.0f} matches a second")


def _digits(bench):
    return read_corpus(bench.options.corpora / "digits")


SUITES = {suite.__name__: suite for suite in (enrolled, half, connected, papers, profile_speed)}
