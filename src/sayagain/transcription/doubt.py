"""Whether a sound is speech at all. Whisper would write "Thank you" for a sneeze."""

import math

from sayagain.arrays import Floats
from sayagain.signal.detectors import BLOCK
from sayagain.signal.silero import Silero

# A logistic regression on three log odds, fitted to single words against sounds and noise, and
# moved toward silence. It is solved for the third: Silero's, in the block that it likes best.
_NO_SPEECH, _DESCRIBED, _BIAS = 0.8, 1.55, 9.4
_SUREST = 1e-4
_LEVEL = 0.5


def is_speech(samples: Floats, no_speech: float, described: float) -> bool:
    """From samples with a peak of 1, and two of the decoder's probabilities.

    Those are of its mark for no speech, and that it would describe the sound, as in "(barks)".
    """
    needed = _NO_SPEECH * _log_odds(no_speech) + _DESCRIBED * _log_odds(described) + _BIAS
    silero = Silero()
    blocks = samples[: len(samples) // BLOCK * BLOCK].reshape(-1, BLOCK)
    return needed < _log_odds(1) and any(_log_odds(silero(b * _LEVEL)) > needed for b in blocks)


def _log_odds(chance: float) -> float:
    return math.log((chance + _SUREST) / (1 + _SUREST - chance))
