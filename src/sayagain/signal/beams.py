"""One channel from the (channels, samples) of several microphones."""

import numpy as np
from numpy.typing import NDArray

from sayagain.arrays import Floats
from sayagain.audio.resample import RATE_HZ
from sayagain.extras import extra

Spectra = NDArray[np.complex64]

_WINDOW = 512
_HOP = _WINDOW // 2
_TAPER = np.sqrt(np.hanning(_WINDOW + 1)[:-1]).astype(np.float32)
_HZ = np.fft.rfftfreq(_WINDOW, 1 / RATE_HZ)
_SPEECH = slice(*np.searchsorted(_HZ, [250, 4000]))
_ROUNDS = 3
_LOADING = 1e-3  # of the noise's power is taken to be each microphone's own
_DEEPEST = 0.03  # of the loudest frame; quieter frames all count alike as noise
_WORTHWHILE_DB = 3.0  # of contrast, which the adaptive beam must gain over the fixed one
_FINER = 4  # delays are found to a quarter of a sample, as Obuchi's were applied
_LONGEST_DELAY = 50  # samples; about a metre
_ICA_ROUNDS = 15


def delay_and_sum(samples: Floats, delays_s: Floats | None = None) -> Floats:
    """With no delays given, they are those of the loudest frames."""
    spectra = _spectra(samples)
    return _samples(_steered(spectra, delays_s), samples.shape[1])


def adaptive(samples: Floats) -> Floats:
    """Keeps what dominates the loud frames, and cancels what fills the others.

    This is a minimum-variance beam whose steering is the principal generalised eigenvector. Each
    round judges the frames by the last one's output. It needs no geometry and no matched gains.
    Where it gains little, as in diffuse noise, delay-and-sum distorts less and is used instead.
    """
    spectra = _spectra(samples)
    turned, count = _adjoint(spectra).copy(), len(samples)
    reference = _loudest(spectra)
    beam = spectra[:, reference]

    def covariance(weights: Floats) -> Spectra:
        return np.asarray(spectra * (weights / weights.sum()).astype(np.float32) @ turned)

    for _ in range(_ROUNDS):
        levels = _levels(beam)
        speech, noise = covariance(_speechiness(levels)), covariance(1 / (levels + _DEEPEST))
        power = np.trace(noise, axis1=1, axis2=2).real[:, None, None] / count
        noise += np.eye(count, dtype=np.float32) * (_LOADING * power + 1e-12)
        ratio = np.linalg.solve(noise, speech)
        weights = ratio[:, :, reference, None]
        for _ in range(3):
            weights = ratio @ weights
            weights /= np.abs(weights).max(axis=1, keepdims=True) + 1e-20
        # The phase is one microphone's, but the level is the mean of all, which has fewer notches.
        steering = speech @ weights
        level = np.sqrt((np.abs(steering) ** 2).mean(axis=1, keepdims=True))
        phase = np.exp(-1j * np.angle(steering[:, reference, None]))
        weights *= level * phase / ((_adjoint(weights) @ steering).real + 1e-30)
        beam = (_adjoint(weights) @ spectra)[:, 0]
    fixed, loud = _steered(spectra, None), _speechiness(_levels(beam))
    worthwhile = _contrast_db(beam, loud) > _contrast_db(fixed, loud) + _WORTHWHILE_DB
    return _samples(beam if worthwhile else fixed, samples.shape[1])


def separate(samples: Floats) -> Floats:
    """Of two sources that independent vector analysis finds, the one that is more like a burst."""
    spectra = _spectra(samples).transpose(2, 0, 1)
    # Channels that are dead or the same would make its equations singular.
    hiss = np.random.default_rng(0).normal(0, 1e-4 * np.abs(spectra).mean(), spectra.shape)
    sources = extra("pyroomacoustics", "arrays").bss.auxiva(spectra + hiss, 2, _ICA_ROUNDS).T
    loud = _speechiness(_levels(spectra.mean(axis=2).T))
    return _samples(max(sources, key=lambda own: _contrast_db(own, loud)), samples.shape[1])


def _steered(spectra: Spectra, delays_s: Floats | None) -> Spectra:
    signs = np.ones(spectra.shape[1])
    if delays_s is None:
        reference = spectra[:, _loudest(spectra)]
        weighted = reference.conj() * (_speechiness(_levels(reference)) ** 2).astype(np.float32)
        cross = (spectra @ weighted[:, :, None])[:, :, 0]
        cross[: _SPEECH.start] = 0
        lags = np.arange(-_LONGEST_DELAY * _FINER, _LONGEST_DELAY * _FINER)
        likeness = np.fft.irfft((cross / (np.abs(cross) + 1e-20)).T, _WINDOW * _FINER)[:, lags]
        best = np.abs(likeness).argmax(axis=1)
        signs, delays_s = np.sign(likeness[range(len(best)), best]), lags[best] / _FINER / RATE_HZ
    turns = signs * np.exp(2j * np.pi * np.outer(_HZ, delays_s)) / len(signs)
    return np.asarray((turns[:, None].astype(np.complex64) @ spectra)[:, 0])


def _loudest(spectra: Spectra) -> int:
    return int((np.abs(spectra[_SPEECH]) ** 2).sum(axis=(0, 2)).argmax())


def _levels(beam: Spectra) -> Floats:
    """Of each frame, over the loudest."""
    levels = np.convolve((np.abs(beam[_SPEECH]) ** 2).sum(axis=0), [1, 2, 1])[1:-1] + 1e-20
    return np.asarray(levels / levels.max())


def _speechiness(levels: Floats) -> Floats:
    """From 0 in the background to 1 near the loudest frame."""
    logs = np.log(levels + 1e-6)
    background = min(np.sort(logs)[len(logs) // 5], -1e-3)
    return np.asarray(np.interp(1 - logs / background, [0.35, 0.85], [0, 1]), np.float32)


def _contrast_db(beam: Spectra, loud: Floats) -> float:
    power, quiet = np.abs(beam[_SPEECH]) ** 2, (loud == 0) + 1e-9
    inside, outside = ((power * own).sum(axis=1) / own.sum() + 1e-20 for own in (loud, quiet))
    return float(10 * np.log10(inside / outside).mean())


def _adjoint(matrices: Spectra) -> Spectra:
    return matrices.conj().swapaxes(1, 2)


def _spectra(samples: Floats) -> Spectra:
    """(frequencies, channels, frames)"""
    centred = samples - samples.mean(axis=1, keepdims=True)
    padded = np.pad(centred / (np.abs(centred).max() or 1), ((0, 0), (_HOP, _WINDOW)))
    frames = np.lib.stride_tricks.sliding_window_view(padded, _WINDOW, axis=1)[:, ::_HOP]
    return np.ascontiguousarray(np.fft.rfft(frames * _TAPER).transpose(2, 0, 1), np.complex64)


def _samples(beam: Spectra, length: int) -> Floats:
    frames = np.fft.irfft(beam.T) * _TAPER
    return np.asarray((frames[1:, :_HOP] + frames[:-1, _HOP:]).ravel()[:length], np.float32)
