"""One speaker at a time: some takes go into a profile, and the others are recognised with it."""

import itertools
import warnings
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

import sayagain
from benchmarks.bench import Scores
from benchmarks.corpora import Row, read_corpus
from sayagain.audio.resample import RATE_HZ
from sayagain.lab.conditions import Condition

_NUMBERS = itertools.count()


@dataclass(frozen=True)
class Draw:
    profile: sayagain.Profile
    enrolled: list[Row]
    rest: list[Row]
    """The speaker's other takes, of every word."""
    rng: np.random.Generator


def draws(bench, corpus, takes, *, half=False, count=1, engine="whisper"):
    """For each speaker, `count` profiles of random takes; of every word, or of `half` of them."""
    speakers = defaultdict(lambda: defaultdict(list))
    for row in read_corpus(bench.options.corpora / corpus, bench.options.part):
        speakers[row.speaker][row.text].append(row)
    for seed, words in itertools.product(range(count), speakers.values()):
        rng = np.random.default_rng([seed, takes])
        chosen = rng.permutation(sorted(words))[: len(words) // (1 + half)]
        enrolled = [row for word in chosen for row in rng.permutation(words[word])[:takes]]
        rest = [row for own in words.values() for row in own if row not in enrolled]
        rest = list(rng.permutation(rest))[: bench.options.limit]
        yield Draw(enrol(bench, enrolled, engine), enrolled, rest, rng)


def enrol(bench, rows, engine="whisper"):
    recordings = defaultdict(list)
    for row in rows:
        recordings[row.text].append(row.path)
    path = bench.scratch / f"{next(_NUMBERS)}.profile"
    return sayagain.enroll(path, recordings, model=bench.network, engine=engine).profile


def recogniser(bench, grammar, engine="whisper"):
    warnings.simplefilter("ignore", sayagain.ProfileWarning)
    return sayagain.Recognizer(bench.options.corpora / grammar, model=bench.network, engine=engine)


def spoken(bench, rows, rng, noise=None, snr_db=10):
    """Yields each row's samples and text."""
    condition = Condition(noise=noise and bench.noise(noise), snr_db=snr_db)
    for row in rows:
        yield condition.apply(row.clip(), rng).mono(), row.text


def trials(recognizer, profile, utterances):
    """Yields what `pooled` takes."""
    for samples, text in utterances:
        result = recognizer.recognize(samples, sample_rate=RATE_HZ, profile=profile)
        right = bool(result.alternatives) and result.alternatives[0].text == text
        yield right, result.confidence, result.accepted


def pooled(outcomes):
    return Scores(*map(np.array, zip(*outcomes, strict=True)))
