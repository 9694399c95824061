"""Obuchi and Hataoka: figure 3's modules and tables 3 and 4, on a simulated dashboard.

The models are learnt from clean takes. They have no model of silence, so the baseline here has
endpoints that were found, where theirs had none.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sayagain.arrays import Floats
from sayagain.audio.clip import Clip
from sayagain.audio.resample import RATE_HZ
from sayagain.engines.papers.hmm import Hmm
from sayagain.engines.sound import Sound
from sayagain.engines.vote import winner
from sayagain.lab.conditions import load_noise
from sayagain.lab.corpus import Item
from sayagain.lab.dashboard import CENTRE, MICROPHONES, TALKER, Dashboard
from sayagain.lab.papers.material import Material, Row, Vocabulary, takes_of
from sayagain.profiles.takes import Takes, label_of
from sayagain.signal.endpoints import speech_in
from sayagain.signal.microphones import Array
from sayagain.signal.noise import MARGIN

_SNR_DB, _QUIETER_DB = 3, (5, 17)  # at which the baseline is about as good as theirs
_TAKES, _ADAPTING = 5, 10
_NORMALISATIONS = ("cmn", "mvn", "heq", "dcn")
_ORDER = (4, 3, 5, 2, 6, 1, 7)
_THEIRS = {
    "No endpoints": 0.873,
    "Oracle endpoints": 0.911,
    "MVN, oracle endpoints": 0.956,
    "Delay-and-sum": 0.882,
    "fMLLR on ten words": 0.914,
    "Oracle microphone": 0.916,
    "Vote of 7": 0.881,
    "Vote of 28": 0.902,
    "Vote of 35": 0.919,
}
_TABLE_3 = {
    1: (0.893, 3.3),
    2: (0.895, 5.6),
    3: (0.897, 7.9),
    4: (0.898, 10.1),
    5: (0.9, 12.2),
    6: (0.901, 14.5),
    7: (0.902, 17.0),
}
_TABLE_4 = {2: 0.892, 3: 0.891, 4: 0.895, 5: 0.896, 10: 0.898, 20: 0.898}


def obuchi(material: Material) -> Iterator[Row]:
    dashboard = Dashboard(load_noise(material.noise), material.rng())
    sums: dict[tuple[str, str], list[float]] = {}
    count = 0
    for learnt, tests in material.splits(_TAKES):
        speaker = _Speaker(takes_of((item, item.clip()) for item in learnt), dashboard)
        speaker.adapt(learnt[::_TAKES][:_ADAPTING], material.seed)
        for item in tests:
            count += 1
            for experiment, name, value in speaker.trial(item, material.seed + count):
                sums.setdefault((experiment, name), []).append(value)
    theirs = {("Figure 3", name): share for name, share in _THEIRS.items()}
    theirs |= {("Table 4", f"{n} best"): share for n, share in _TABLE_4.items()}
    for n, (share, runs) in _TABLE_3.items():
        theirs |= {
            ("Table 3", f"{n} of the microphones"): share,
            ("Table 3", f"Runs with {n}"): runs,
        }
    for key in sums or theirs:
        values = sums.get(key, [])
        mean = float(np.mean(values)) if values else None
        yield Row(*key, mean, theirs.get(key), count, "runs" if key[1].startswith("Runs") else "")


class _Speaker:
    def __init__(self, takes: Takes, dashboard: Dashboard) -> None:
        self._takes, self._dashboard = takes, dashboard
        self._models = {name: Hmm(takes, name) for name in _NORMALISATIONS}
        self._second = Vocabulary("templates", takes.labels, takes)

    def adapt(self, items: list[Item], seed: int) -> None:
        """Unsupervised: each word is labelled as it is recognised."""
        labelled = []
        for number, item in enumerate(itertools.islice(itertools.cycle(items), _ADAPTING)):
            clip = self._record(item, _SNR_DB, seed + number).channel(CENTRE)
            labelled.append((replace(item, text=self._takes.labels[self._best(_word(clip))]), clip))
        heard = (replace(take, origin="unconfirmed") for take in takes_of(labelled))
        self._adapted = Hmm(Takes([*self._takes, *heard]), "cmn")

    def trial(self, item: Item, seed: int) -> Iterator[tuple[str, str, float]]:
        said = self._takes.labels.index(label_of(item.text))
        clip = self._record(item, _SNR_DB, seed)
        words = [_word(clip.channel(number)) for number in _ORDER]
        # (microphones, normalisations, words)
        scores = np.array([[model.scores(w) for model in self._models.values()] for w in words])
        others = [self._second.hear(item, clip.channel(number)).heard for number in _ORDER]
        ballots = scores.argmax(axis=2)
        second = [self._takes.labels.index(text) for text in others if text]
        choices = self._modules(item, clip, scores, said, seed) | {
            "fMLLR on ten words": int(self._adapted.scores(words[0]).argmax()),
            "Oracle microphone": said if said in ballots[:, 0] else -1,
            "Likeliest microphone": ballots[scores[:, 0].max(axis=1).argmax(), 0],
            "Vote of 7": _vote(ballots[:, 0])[0],
            "Vote of 28": _vote(ballots)[0],
            "Vote of 35": _vote([*ballots.flat, *second])[0],
        }
        for name, choice in choices.items():
            yield "Figure 3", name, choice == said
        for count in _TABLE_3:
            choice, runs = _vote(ballots[:count])
            yield "Table 3", f"{count} of the microphones", choice == said
            yield "Table 3", f"Runs with {count}", runs
        for count in (n for n in _TABLE_4 if n <= len(self._takes.labels)):
            best = np.argsort(-scores[0, 0])[:count]
            yield (
                "Table 4",
                f"{count} best",
                _vote(best[scores[:, :, best].argmax(axis=2)])[0] == said,
            )

    def _modules(
        self, item: Item, clip: Clip, scores: Floats, said: int, seed: int
    ) -> dict[str, int]:
        centre = clip.channel(CENTRE).mono()
        start_s, end_s = item.speech or speech_in(item.clip().mono())
        true = centre[MARGIN + round(start_s * RATE_HZ) : MARGIN + round(min(end_s, 300) * RATE_HZ)]
        choices = {
            "Baseline": int(scores[0, 0].argmax()),
            "No endpoints": self._best(centre),
            "Oracle endpoints": self._best(true),
        }
        for db in _QUIETER_DB:
            quieter = self._record(item, _SNR_DB + db, seed).channel(CENTRE)
            choices[f"{db} dB less noise"] = self._best(_word(quieter))
        for parts in (2, 4):
            group = np.arange(said % parts, scores.shape[2], parts)
            choices[f"1/{parts} of the vocabulary"] = int(group[scores[0, 0, group].argmax()])
        steered = Array("delay", microphones=MICROPHONES, talker=TALKER).combine(clip)
        choices["Delay-and-sum"] = self._best(_word(steered))
        choices["ICA on two microphones"] = self._best(
            _word(Array("ica").combine(Clip(clip.samples[[2, 4]])))
        )
        for number, name in enumerate(_NORMALISATIONS[1:], 1):
            choices[name.upper()] = int(scores[0, number].argmax())
            choices[f"{name.upper()}, oracle endpoints"] = self._best(true, name)
        return choices

    def _record(self, item: Item, snr_db: float, seed: int) -> Clip:
        return self._dashboard.record(item.clip().mono(), snr_db, np.random.default_rng(seed))

    def _best(self, word: Floats, normalisation: str = "cmn") -> int:
        return int(self._models[normalisation].scores(word).argmax())


def _word(clip: Clip) -> Floats:
    return Sound.of(clip.mono()).word


def _vote(ballots: np.ndarray | Sequence[int]) -> tuple[int, int]:
    """The winner, and how many decodings it took to know it."""
    cast, runs = np.ravel(ballots), itertools.count()
    won = winner((str(ballot) for ballot, _ in zip(cast, runs, strict=False)), len(cast))
    return int(won or -1), next(runs)
