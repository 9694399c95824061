"""Fit the confidence for one Whisper, and store it in the package.

    python -m training.confidence CORPORA --model tiny.en

For `tiny.en`, follow it with `--loud first` and then `--loud second`.
It sees no held-out speaker: those are for `benchmarks`.
"""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from rich.progress import track

import sayagain
from sayagain.audio.clip import Clip
from sayagain.engines.default import DefaultEngine
from sayagain.engines.whisper.primed import FEW
from sayagain.lab.labels import Judge
from sayagain.profiles.takes import Takes
from training.fitting import report_and_store
from training.trials import KINDS, LoudTrials, Trials

CHOICES = 1  # the feature that holds the log of the grammar's size


def run_batch(drawn, model, effort, seed):
    """One grammar of each kind. Gives (kind, seed, features, whether the first choice is right)."""
    engine, found = DefaultEngine(sayagain.load_network(model)).at(effort), []
    for kind, grammar, trials in drawn(seed).rounds():
        snapshot, judge = engine.prepare(grammar), Judge(grammar)
        for trial in trials:
            ranking = engine.rank(Clip(trial.samples[None]), snapshot, Takes())
            if ranking.evidence:
                first = ranking.hypotheses[0].reading
                right = trial.in_grammar and judge.is_right(trial.row, first)
                found.append((kind, seed, ranking.evidence.features, right))
    return found


def weigh(kinds, x, y):
    """How common each outcome is taken to be, against its share of the trials."""
    weights = np.ones(len(y))
    weights[(kinds == "orders") & y] = 2.0
    weights[(kinds == "words") & ~y & (x[:, CHOICES] > np.log(FEW + 0.5))] = 0.7
    return weights


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", type=Path, help="the folder that holds words, coffee, noise...")
    parser.add_argument("--model", default="tiny.en")
    parser.add_argument("--batches", type=int, default=24, help=f"each of {len(KINDS)} grammars")
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument("--loud", choices=("first", "second"), help="fit this pass in loud noise")
    options = parser.parse_args()
    drawn = partial(LoudTrials if options.loud else Trials, options.corpora)
    effort = "balanced" if options.loud == "second" else "fast"
    name = sayagain.load_network(options.model).kind
    name = {None: name, "first": f"{name}-noisy", "second": "jury"}[options.loud]
    with ProcessPoolExecutor(options.workers) as pool:
        batches = pool.map(partial(run_batch, drawn, options.model, effort), range(options.batches))
        found = [trial for batch in track(batches, "Trials", options.batches) for trial in batch]
    most = max(len(features) for _, _, features, _ in found)  # a second pass adds to them
    found = [trial for trial in found if len(trial[2]) == most]
    kinds, seeds, x, y = map(np.array, zip(*found, strict=True))
    report_and_store(name, kinds, seeds, x, y, weigh(kinds, x, y))


if __name__ == "__main__":
    main()
