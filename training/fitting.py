"""Fits a `Calibration` to trials, and stores it in the package."""

import json
from pathlib import Path

import numpy as np
from sklearn.neural_network import MLPClassifier

import sayagain
from sayagain.engines.calibration import Calibration
from sayagain.lab.rates import calibration_error

FOLDER = Path(sayagain.__file__).parent / "calibration"
NETS, UNITS, DECAY = 4, 10, 4.0  # several small nets, averaged, vary less than one large one


def fit(x, y, weights, units):
    lowest, highest = np.percentile(x, [0.1, 99.9], axis=0)
    x = x.clip(lowest, highest)
    mean, spread = x.mean(axis=0), x.std(axis=0) + 1e-6
    nets = [
        MLPClassifier(
            (units,), "tanh", solver="lbfgs", alpha=DECAY, max_iter=3000, random_state=seed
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


def report_and_store(name, kinds, seeds, x, y, weights=None, units=UNITS):
    """A first fit leaves a third of the seeds out and reports on them. The stored fit uses all."""
    weights = np.ones(len(y)) if weights is None else weights
    left_out = seeds % 3 == 0
    trial_fit = fit(x[~left_out], y[~left_out], weights[~left_out], units)
    p = np.array([trial_fit.probability(row) for row in x])
    print(f"{name}: {len(y)} trials; calibration error on grammars left out")
    for kind in [*sorted(set(kinds[left_out])), "all"]:
        chosen = left_out & ((kinds == kind) | (kind == "all"))
        print(f"  {kind:10} {calibration_error(p[chosen], y[chosen]):.3f} of {chosen.sum()}")

    whole = vars(fit(x, y, weights, units))
    stored = {part: np.round(value, 5).tolist() for part, value in whole.items()}
    (FOLDER / f"{name}.json").write_text(json.dumps(stored, separators=(",", ":")) + "\n")
