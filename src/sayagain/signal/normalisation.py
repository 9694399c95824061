"""Obuchi's four ways to normalise an utterance's (frames, cepstra)."""

from collections.abc import Callable
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from sayagain.arrays import Floats
from sayagain.signal.cepstra import differences


def cmn(cepstra: Floats) -> Floats:
    """Cepstral mean normalisation."""
    return np.asarray(cepstra - cepstra.mean(axis=0))


def mvn(cepstra: Floats) -> Floats:
    """Mean and variance normalisation."""
    return np.asarray(cmn(cepstra) / (cepstra.std(axis=0) + 1e-6))


def heq(cepstra: Floats) -> Floats:
    """Histogram equalisation to the standard normal, by rank. Ties share their mean rank."""
    pairs = zip(np.sort(cepstra, axis=0).T, cepstra.T, strict=True)
    doubled = [np.searchsorted(s, c, "left") + np.searchsorted(s, c, "right") for s, c in pairs]
    return np.asarray(_quantiles(len(cepstra))[np.array(doubled).T - 1])


def dcn(cepstra: Floats) -> Floats:
    """Delta-cepstrum normalisation: `heq`, then moved so that the differences are normal too.

    The paper does not say which form it used; this is a reconstruction of the feedback form.
    """
    static = heq(cepstra)
    change = differences(static)
    return np.asarray(static - 2 * differences(heq(change) * change.std(axis=0) - change))


NORMALISATIONS: dict[str, Callable[[Floats], Floats]] = {
    f.__name__: f for f in (cmn, mvn, heq, dcn)
}


@lru_cache(512)
def _quantiles(count: int) -> Floats:
    """At each whole and half rank."""
    inverse = NormalDist().inv_cdf
    return np.array([inverse(half / (2 * count)) for half in range(1, 2 * count)], np.float32)
