"""What the network's confidence rests on. Changing the features means fitting them all again."""

import math
from dataclasses import dataclass

from sayagain.engines.ranking import Piece, owned
from sayagain.grammar import Reading

_WIDE_MARGIN = 10.0
_CLEAR_FRAGMENT = -1.2  # nats a token


@dataclass(frozen=True, kw_only=True)
class Findings:
    """About the search's first choice."""

    reading: Reading
    pieces: tuple[Piece, ...]
    margin: float
    """Nats over the nearest rival."""
    log_prob: float
    """Of all its spellings together, the end included."""
    end_log_prob: float
    choices: int
    fragment_lead: float
    """By how many nats the start of some sentence, with nothing after it, fits better."""
    fragment_log_prob: float
    """Of that start, for each of its tokens."""
    second_hearing: float
    """Nats gained or lost on hearing it again; 0 if it was heard once."""
    habit: float
    """The log probability of its first word when there is nothing to hear."""
    focus: float
    """The share of the pieces' attention that fell on audio which no other piece explains."""
    rise_db: float
    unexplained_s: float
    """Sound nearly as loud as the command that lies outside it."""

    @property
    def cut_off(self) -> bool:
        return self.fragment_lead > 0 and self.fragment_log_prob > _CLEAR_FRAGMENT

    @property
    def features(self) -> tuple[float, ...]:
        pieces = self.pieces
        costs = [max(0.0, -piece.log_prob) for piece in pieces]
        # How much likelier the network found something that the grammar does not allow.
        regrets = [max(0.0, piece.best_log_prob - piece.log_prob) for piece in pieces]
        sure_regrets = [r * math.exp(p.best_log_prob) for r, p in zip(regrets, pieces, strict=True)]
        # A poor fit matters more in a value than in the words around it.
        valued = {i for own in owned(self.reading, pieces).values() for i in own}
        worst_value = max(regrets[i] for i in valued or range(len(pieces)))
        mean_cost = sum(costs) / len(pieces)
        return (
            math.log(len(pieces)),
            math.log(self.choices),
            min(self.margin, _WIDE_MARGIN),
            mean_cost,
            _stretch(mean_cost),
            _stretch(max(costs)),
            math.log1p(max(0.0, -self.log_prob)),
            math.log1p(max(regrets)),
            math.log1p(max(sure_regrets)),
            math.log1p(worst_value),
            _stretch((sum(costs) - max(costs)) / max(1, len(costs) - 1)),
            _stretch(-sum(piece.best_log_prob for piece in pieces) / len(pieces)),
            max(self.end_log_prob, -10.0),
            _stretch(-self.end_log_prob),
            min(max(self.fragment_lead, -8.0), 8.0),
            max(self.habit, -12.0),
            float(self.second_hearing != 0),
            _stretch(max(0.0, mean_cost - self.second_hearing / len(pieces))),
            self.focus,
            min(self.rise_db, 35.0),
            math.log1p(5 * self.unexplained_s),
            math.log((pieces[-1].end_s - pieces[0].start_s + 0.05) / len(pieces)),
        )


def _stretch(cost: float) -> float:
    """Spread out the costs near zero, where 0.01 and 0.3 nats mean very different things."""
    return math.log(cost + 0.03)
