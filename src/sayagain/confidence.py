"""How sure each value of a command is."""

import math

from sayagain.engines.ranking import Evidence, owned
from sayagain.grammar import Reading
from sayagain.result import SlotDetail


def slot_details(
    readings: list[Reading], confidences: list[float], evidence: Evidence
) -> dict[str, SlotDetail]:
    """Each value of the first reading, with its own share of the doubt.

    A value is right in every alternative that shares it. It is also right when something else
    was said but the difference lies in another value; the pieces' costs say how likely that is.
    """
    first, pieces = readings[0], evidence.pieces
    spelled = owned(first, pieces)
    doubts = [piece.log_prob**2 for piece in pieces]
    total = sum(doubts) + evidence.end_log_prob**2 + 1e-9
    in_slots = {i for indices in spelled.values() for i in indices}
    details = {}
    for name, value in first.slots.items():
        own = spelled.get(name) or list(range(len(pieces)))
        elsewhere = sum(doubts[i] for i in in_slots.difference(own)) / total
        heard = math.exp(min(0.0, *(pieces[i].log_prob for i in own)))
        shared = sum(
            confidence
            for reading, confidence in zip(readings, confidences, strict=True)
            if reading.intent == first.intent and reading.slots.get(name) == value
        )
        confidence = shared + (1 - sum(confidences)) * elsewhere * heard
        start_s, end_s = pieces[own[0]].start_s, pieces[own[-1]].end_s
        details[name] = SlotDetail(round(confidence, 4), round(start_s, 3), round(end_s, 3))
    return details
