"""Fit the confidence of recognition with a profile, for every engine, and store it in the package.

    python -m training.profiles CORPORA [examples] [ames] [tes] ...

The default engine's fit, `examples`, rests on that of the network, so make that first.
"""

import argparse
import os
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np
from rich.progress import track

from sayagain.audio.clip import Clip
from sayagain.engines.calibration import calibration
from sayagain.engines.choice import make_engine
from sayagain.engines.examples.sentences import Sentences
from sayagain.engines.examples.whole import Whole
from sayagain.engines.names import ENGINES
from sayagain.engines.sound import Sound, hear
from sayagain.model.features import log_mel
from training.enrolments import Enrolments
from training.fitting import report_and_store
from training.trials import phrases

FITS = ["examples", *(name for name in ENGINES[1:] if name != "hmm")]
ENROLLED, TRUST, MEAN_TRUST, UNENROLLED = 0, 2, 5, -1  # among the features of `Whole`
engine_named = cache(make_engine)


def examples(enrolment):
    """Yields (the fit's name, features, whether the choice that they describe is right)."""
    engine, takes = engine_named("whisper"), enrolment.takes
    grammar = engine.prepare(phrases(enrolment.vocabulary))
    for samples, text in enrolment.spoken:
        if isinstance(sound := hear(Clip(samples[None])), Sound):
            encoding = engine.network.encode(log_mel(sound.speech))
            heard = engine.decoder.rank(sound, encoding, grammar)
            comparison = engine.witness.compare(heard, sound, encoding, grammar, takes)
            whole = Whole(heard, comparison, sound, calibration("examples-whole"))
            for candidate in whole.candidates(grammar):
                if candidate.features:
                    right = candidate.hypotheses[0].reading.text == text
                    yield "examples-whole", candidate.features, right
    for samples, said in enrolment.strings:
        sound = Sound.of(samples)
        frames = engine.witness.framer.frames(sound)
        comparison = engine.witness.voice(takes).compare(frames, parts=True)
        for word in Sentences(comparison, sound, calibration("examples-part")).spotted():
            start_s, end_s = comparison.frames.span_s(word.spot.path.start, word.spot.path.stop)
            covered = [text for text, middle_s in said if start_s <= middle_s <= end_s]
            yield "examples-part", word.features, covered == [takes.labels[word.spot.label]]


def trained(name, enrolment):
    engine = engine_named(name)
    grammar = engine.prepare(phrases(enrolment.vocabulary))
    for samples, text in enrolment.spoken:
        ranking = engine.rank(Clip(samples[None]), grammar, enrolment.takes)
        if ranking.evidence:
            right = ranking.hypotheses[0].reading.text == text
            yield name.replace(":", "-"), ranking.evidence.features, right


def run_enrolment(corpora, names, seed):
    found = []
    for network in {name == "examples" for name in names}:
        enrolment = Enrolments(corpora, seed).draw(network=network)
        if not enrolment.takes or (not network and seed % 2):  # the smaller fits need half as many
            continue
        for name in (name for name in names if (name == "examples") == network):
            trials = examples(enrolment) if network else trained(name, enrolment)
            found += [(fit, enrolment.kind, seed, *trial) for fit, *trial in trials]
    return found


def fit(name, trials):
    kinds, seeds, x, y = map(np.array, zip(*trials, strict=True))
    weights = np.ones(len(y))
    if name == "examples-whole":
        # Where labels are not what is spoken, nothing but the examples stands between another
        # word and a wrong command; and the network mishears other languages with confidence.
        weights[~y & (x[:, TRUST] < 0.5)] = 3.0
        weights[~y & (x[:, ENROLLED] == 0) & (x[:, MEAN_TRUST] < 0.3)] = 6.0
        # Where they are, a profile must not cost the words that were left out of it.
        contested = (x[:, MEAN_TRUST] > 0.6) & (x[:, UNENROLLED] > 0)
        weights[contested & ~y & (x[:, ENROLLED] == 1)] = 4.0
        weights[contested & y & (x[:, ENROLLED] == 0)] = 1.5
    if name == "examples-part":  # one wrong name in a sentence is a wrong command
        weights[~y] = 2.0
    report_and_store(name, kinds, seeds, x, y, weights, 8 if name.startswith("examples") else 4)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", type=Path, help="the folder that holds words, arabic, noise...")
    parser.add_argument("fits", nargs="*", default=FITS, help=f"of: {', '.join(FITS)}")
    parser.add_argument("--enrolments", type=int, default=600)
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    options = parser.parse_args()
    found = defaultdict(list)
    with ProcessPoolExecutor(options.workers) as pool:
        run = partial(run_enrolment, options.corpora, options.fits)
        for trials in track(pool.map(run, range(options.enrolments)), "Trials", options.enrolments):
            for name, *trial in trials:
                found[name].append(trial)
        list(pool.map(fit, found, found.values()))


if __name__ == "__main__":
    main()
