"""Power, Hughes and King: errors and transaction overhead at two levels of noise, 12 dB apart.

They give the noise's level and not the speech's, so the ratios are a guess. As there, the words
are learnt in the noise.
"""

from collections.abc import Iterator

from sayagain.lab.conditions import Condition
from sayagain.lab.measures import Tally
from sayagain.lab.papers.material import Material, Row, Vocabulary, takes_of, under
from sayagain.lab.rates import Rate

_LEVELS = (("Medium", 24, 0.018, 0.024), ("High", 12, 0.0575, 0.0825))
_TAKES = 5


def power(material: Material) -> Iterator[Row]:
    for level, snr_db, *theirs in _LEVELS:
        condition = Condition(noise=material.noise, snr_db=snr_db)
        for engine in ("tes", "whisper"):
            tally, rng = Tally(), material.rng()
            for learnt, tests in material.splits(_TAKES):
                if takes := takes_of(under(condition, learnt, rng)):
                    vocabulary = Vocabulary(engine, takes.labels, takes)
                    for item, clip in under(condition, tests, rng):
                        tally.add(vocabulary.hear(item, clip))
            experiment, (first, total) = f"{level} noise, {snr_db} dB", tally.first_choice
            errors, overhead = theirs if engine == "tes" else (None, None)
            yield Row.of(experiment, f"Errors, {engine}", Rate(total - first, total), errors)
            yield Row(experiment, f"Overhead, {engine}", tally.overhead, overhead, total)
