"""Measures a method on teams that it has not seen, and says what the figures mean."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from sayagain.errors import OptionError
from sayagain.teams import skill
from sayagain.teams.confounds import confounds
from sayagain.teams.corpus import Corpus
from sayagain.teams.counts import Reals
from sayagain.teams.methods import BASELINE, DEFAULT, METHODS, check_method, fold_count

FORMAT = 1
PERMUTATIONS = 99

_FEWEST_PERMUTATIONS, _MOST_PERMUTATIONS = 19, 999
_CHANCE = 0.05
_MOST_CAUTIONS = 3


@dataclass(frozen=True)
class Evaluation:
    summary: dict[str, Any]
    corpus: Corpus
    predicted: Reals
    """For each of the corpus's missions, by a model that saw nothing of its team."""

    @property
    def r(self) -> float:
        return float(self.summary["r"])


def evaluate(
    corpus: Corpus, method: str = DEFAULT, *, permutations: int = PERMUTATIONS, compare: bool = True
) -> Evaluation:
    """Word count is always measured beside the method; with `compare`, so are the others."""
    check_method(method)
    if not _FEWEST_PERMUTATIONS <= permutations <= _MOST_PERMUTATIONS:
        raise OptionError(f"permutations must be {_FEWEST_PERMUTATIONS} to {_MOST_PERMUTATIONS}")
    scores, teams = corpus.scores, corpus.teams
    sets = np.column_stack([scores, skill.shuffled(scores, teams, permutations)])
    names = list(dict.fromkeys([method, *(METHODS if compare else [BASELINE])]))
    held = corpus.training.held_out(names, [sets, *[scores[:, None]] * (len(names) - 1)])
    predicted = {name: own[:, 0] for name, own in zip(names, held, strict=True)}
    rs = skill.correlation(held[0], sets)
    methods = {name: _figures(own, corpus) for name, own in predicted.items()}
    ours, counted = (skill.resampled(predicted[own], scores, teams) for own in (method, BASELINE))
    beaten = bool(np.quantile(ours - counted.clip(0), 0.025) > 0)
    p = float(np.mean(rs >= rs[0] - 1e-9))
    summary: dict[str, Any] = {
        "format": FORMAT,
        "method": method,
        **methods[method],
        "skill": p <= _CHANCE and methods[method]["low"] > 0,
        "permutation": {
            "p": round(p, 4),
            "count": permutations,
            "mean_r": round(float(rs[1:].mean()), 4),
            "highest_r": round(float(rs[1:].max()), 4),
        },
        "baseline": methods[BASELINE] | {"beaten": beaten},
        "methods": methods,
        "margin": float(f"{skill.margin(predicted[method] - scores):.4g}"),
        "columns": confounds(corpus, predicted[method]),
        "missions": len(scores),
        "teams": corpus.team_count,
        "folds": fold_count(teams),
    }
    summary["conclusions"] = list(_conclusions(summary))
    summary["cautions"] = list(_cautions(summary))
    summary["warnings"] = [*corpus.warnings, *summary["cautions"]]
    return Evaluation(summary, corpus, predicted[method])


def described(figures: Mapping[str, float]) -> str:
    return "{r:.2f} ({low:.2f} to {high:.2f})".format_map(figures)


def _figures(predicted: Reals, corpus: Corpus) -> dict[str, float]:
    error = float(f"{np.abs(predicted - corpus.scores).mean():.4g}")
    return skill.with_interval(predicted, corpus.scores, corpus.teams) | {"mean_error": error}


def _conclusions(summary: Mapping[str, Any]) -> Iterator[str]:
    test, baseline = summary["permutation"], summary["baseline"]
    evidence = (
        f"r = {described(summary)} on teams it has not seen; p = {test['p']:.2g} against "
        f"{test['count']} shuffles of the scores"
    )
    if not summary["skill"]:
        yield f"No skill found: the model predicts nothing that chance could not. {evidence}."
    else:
        yield f"The model predicts the scores: {evidence}."
        if summary["method"] != BASELINE:
            verdict = "does better" if baseline["beaten"] else "is not clearly better"
            yield f"It {verdict} than counting words, which gives r = {described(baseline)}."
    yield f"{skill.COVERAGE:.0%} of its predictions are within {summary['margin']:g} of the score."
    if min(own["r"] for own in summary["methods"].values()) < 0:
        yield (
            "An r below zero means no skill, not a reversed one: holding out a good team lowers "
            "the mean that the rest teach."
        )


def _cautions(summary: Mapping[str, Any]) -> Iterator[str]:
    for column in sorted(summary["columns"], key=lambda own: -own["r"])[:_MOST_CAUTIONS]:
        left = column["left"]
        accounts_for_it = summary["skill"] and left["low"] <= 0
        if column["low"] > 0 and (column["r"] >= summary["r"] or accounts_for_it):
            rest = (
                "the speech still adds something" if left["low"] > 0 else "the speech adds nothing"
            )
            how = "as well as" if column["r"] >= summary["r"] else "nearly as well as"
            yield (
                f"'{column['name']}' alone explains the scores {how} the speech does: r = "
                f"{described(column)}. Beside it {rest}: partial r = {described(left)}."
            )
