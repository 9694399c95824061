"""The noise study: how much of the prediction outlives errors of recognition."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from jellyfish import levenshtein_distance

from sayagain.errors import OptionError
from sayagain.lab.workers import Progress
from sayagain.teams import plots
from sayagain.teams.corpus import Corpus
from sayagain.teams.errors import TeamsError, listed
from sayagain.teams.measures import Features
from sayagain.teams.methods import BASELINE, METHODS
from sayagain.teams.missions import Mission, key, words
from sayagain.teams.noise import LEVELS, Garbler, Level
from sayagain.teams.pages import write_page
from sayagain.teams.skill import correlation, with_interval
from sayagain.writing import File

FORMAT = 1
SAMPLES = 5

_METHODS = [name for name in METHODS if name != BASELINE]


def noise_study(
    corpus: Corpus,
    *,
    levels: Sequence[Level] = LEVELS,
    samples: int = SAMPLES,
    recognised: Iterable[Mission] | None = None,
    seed: int = 0,
    progress: Progress = lambda items, *_: items,
) -> dict[str, Any]:
    """r and cosine at each level, and for the same missions as a recogniser really heard them.

    As in the paper, a method both learns from the garbled missions and is tried on them.
    """
    if samples < 1:
        raise OptionError("the study needs one sample at least")
    real = None if recognised is None else _matched(corpus, recognised)
    said = [turn.text for own in corpus.missions for turn in own.turns]
    garbler, found = Garbler([*said, *corpus.background]), []
    jobs = [(level, sample) for level in levels for sample in range(samples)]
    for level, sample in progress(jobs, "Garbling and predicting", len(jobs)):
        chance = random.Random(f"{seed} {level.name} {sample}")
        garbled = [garbler.garble(own, level, chance) for own in corpus.missions]
        predicted, cosine = _tried(corpus, garbled)
        found.append([*(correlation(own, corpus.scores) for own in predicted), cosine])
    rows = []
    by_level = np.array(found).reshape(-1, samples, len(_METHODS) + 1)
    for level, own in zip(levels, by_level, strict=True):
        *rs, cosines = map(_mean, own.T)
        facts = {"name": level.name, "mix": level.mix, "error": level.error}
        rows.append(facts | {"r": dict(zip(_METHODS, rs, strict=True)), "cosine": cosines})
    return {
        "format": FORMAT,
        "missions": len(corpus.missions),
        "teams": corpus.team_count,
        "samples": samples,
        "seed": seed,
        "verbatim": _single(corpus, corpus.missions),
        "levels": rows,
        "recognised": real and _single(corpus, real),
        "warnings": corpus.warnings,
    }


def write_study(study: Mapping[str, Any], path: File) -> None:
    across = plots.Axis([0, 100], "Word error, %")
    clean, real = study["verbatim"], study["recognised"]

    def drawn(label: str, method: str | None, including: Sequence[float]) -> dict[str, Any]:
        def single(row: Mapping[str, Any]) -> plots.Point:
            y = row["r"][method]["r"] if method else row["cosine"]
            return 100 * row["error"], y, y, y

        series: dict[str, list[plots.Point]] = {}
        for row in study["levels"]:
            own = row["r"][method] if method else row["cosine"]
            y, error = own["mean"], own["standard_error"] or 0
            point = 100 * row["error"], y, y - error, y + error
            series.setdefault(row["mix"], [single(clean)]).append(point)
        recogniser = {"A real recogniser": [single(real)]} if real else {}
        return plots.plot(across, label, series | recogniser, including)

    rs = [own["mean"] for row in study["levels"] for own in row["r"].values()]
    rs += [0, *(own["r"] for own in clean["r"].values())]
    pictures = {name: drawn("r", name, rs) for name in _METHODS}
    write_page("study.html", path, run=study, rs=pictures, cosines=drawn("Cosine", None, [1]))


def _tried(corpus: Corpus, missions: Sequence[Mission]) -> tuple[list[np.ndarray], float]:
    """Each method's held-out predictions, and the mean cosine with the originals in their space."""
    verbatim, features = corpus.training, Features.of([own.turns for own in missions])
    scores = [corpus.scores[:, None]] * len(_METHODS)
    predicted = replace(verbatim, features=features).held_out(_METHODS, scores)
    places = verbatim.space(features.counts) * verbatim.space(verbatim.features.counts)
    return [own[:, 0] for own in predicted], float(places.sum(axis=1).mean())


def _single(corpus: Corpus, missions: Sequence[Mission]) -> dict[str, Any]:
    predicted, cosine = _tried(corpus, missions)
    rs = (with_interval(own, corpus.scores, corpus.teams) for own in predicted)
    errors = sum(map(_word_errors, corpus.missions, missions))
    return {
        "error": round(errors / sum(own.word_count for own in corpus.missions), 4),
        "r": dict(zip(_METHODS, rs, strict=True)),
        "cosine": round(cosine, 4),
    }


def _word_errors(said: Mission, heard: Mission) -> int:
    """Each word becomes one character, of those for private use."""
    letters: dict[str, str] = {}

    def spelt(mission: Mission) -> str:
        every = (word for turn in mission.turns for word in words(turn.text))
        return "".join(letters.setdefault(w, chr(0xF0000 + len(letters) % 2**17)) for w in every)

    a, b = spelt(said), spelt(heard)
    return 0 if a == b else levenshtein_distance(a, b)


def _matched(corpus: Corpus, recognised: Iterable[Mission]) -> list[Mission]:
    heard = {key(own.name): own for own in recognised}
    if missing := [own.name for own in corpus.missions if key(own.name) not in heard]:
        raise TeamsError(f"the recogniser's transcripts lack missions: {listed(missing)}")
    return [heard[key(own.name)] for own in corpus.missions]


def _mean(values: np.ndarray) -> dict[str, float | None]:
    error = round(float(values.std(ddof=1) / len(values) ** 0.5), 4) if len(values) > 1 else None
    return {"mean": round(float(values.mean()), 4), "standard_error": error}
