"""Fit the confidence for one Whisper, and store it in the package.

    python -m training.confidence CORPORA --model tiny.en

A first fit leaves a third of the grammars out and reports how it does on them. The stored fit
uses them all. Neither sees a held-out speaker: those are for `benchmarks`.
"""

import argparse
import json
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from rich.progress import track
from sklearn.neural_network import MLPClassifier

import sayagain
from benchmarks.measures import calibration_error
from sayagain.audio.clip import Clip
from sayagain.confidence import Calibration, features
from sayagain.engines.snapshot import FEW, Snapshot
from sayagain.engines.whisper import WhisperEngine
from training.trials import KINDS, Trials

FOLDER = Path(sayagain.__file__).parent / "calibration"
CHOICES = 1  # the feature that holds the log of the grammar's size
NETS, UNITS, DECAY = 4, 10, 4.0  # several small nets, averaged, vary less than one large one


def run_batch(corpora, model, seed):
    """One grammar of each kind. Gives (kind, seed, features, whether the first choice is right)."""
    network = sayagain.load_network(model)
    engine, found = WhisperEngine(network), []
    for kind, grammar, trials in Trials(corpora, seed).rounds():
        snapshot = Snapshot(grammar, network)
        for trial in trials:
            ranking = engine.rank(Clip(trial.samples[None]), snapshot)
            if ranking.evidence:
                first = ranking.hypotheses[0].reading
                right = trial.in_grammar and trial.row.is_right(first.text, first.slots)
                found.append((kind, seed, features(ranking.evidence, ranking.hypotheses), right))
    return found


def fit(x, y, weights):
    lowest, highest = np.percentile(x, [0.1, 99.9], axis=0)
    x = x.clip(lowest, highest)
    mean, spread = x.mean(axis=0), x.std(axis=0)
    nets = [
        MLPClassifier(
            (UNITS,), "tanh", solver="lbfgs", alpha=DECAY, max_iter=3000, random_state=seed
        ).fit((x - mean) / spread, y, weights)
        for seed in range(NETS)
    ]
    hidden = np.hstack([net.coefs_[0] for net in nets]) / spread[:, None]
    return Calibration(
        lowest,
        highest,
        hidden,
        np.hstack([net.intercepts_[0] for net in nets]) - mean @ hidden,
        np.vstack([net.coefs_[1] for net in nets]).ravel() / NETS,
        np.mean([net.intercepts_[1] for net in nets]),
    )


def report_and_store(kind, kinds, seeds, x, y):
    # How common each outcome is taken to be, against its share of the trials.
    weights = np.ones(len(y))
    weights[(kinds == "orders") & y] = 2.0
    weights[(kinds == "words") & ~y & (x[:, CHOICES] > np.log(FEW + 0.5))] = 0.7

    left_out = seeds % 3 == 0
    trial_fit = fit(x[~left_out], y[~left_out], weights[~left_out])
    p = np.array([trial_fit.probability(row) for row in x])
    print(f"{kind}: {len(y)} trials; calibration error on grammars left out")
    for name in [*sorted(set(kinds)), "all"]:
        chosen = left_out & ((kinds == name) | (name == "all"))
        print(f"  {name:10} {calibration_error(p[chosen], y[chosen]):.3f} of {chosen.sum()}")

    stored = {name: np.round(value, 5).tolist() for name, value in vars(fit(x, y, weights)).items()}
    (FOLDER / f"{kind}.json").write_text(json.dumps(stored, separators=(",", ":")) + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", type=Path, help="the folder that holds words, coffee, noise...")
    parser.add_argument("--model", default="tiny.en")
    parser.add_argument("--batches", type=int, default=24, help=f"each of {len(KINDS)} grammars")
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    options = parser.parse_args()
    kind = sayagain.load_network(options.model).kind
    with ProcessPoolExecutor(options.workers) as pool:
        batches = pool.map(
            partial(run_batch, options.corpora, options.model), range(options.batches)
        )
        found = [trial for batch in track(batches, "Trials", options.batches) for trial in batch]
    report_and_store(kind, *map(np.array, zip(*found, strict=True)))


if __name__ == "__main__":
    main()
