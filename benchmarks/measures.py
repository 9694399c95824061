"""Figures that more than one script reports."""

import numpy as np


def calibration_error(confidences, right, bins=10):
    """The expected gap between confidence and accuracy, over bins of equal width."""
    confidences, right = np.asarray(confidences, float), np.asarray(right, float)
    index = np.minimum((confidences * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(index, confidences - right)).sum() / len(right))
