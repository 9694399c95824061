"""Accept the first choice, or say why the speaker should say again."""

import copy
import math

from sayagain.confidence import slot_details
from sayagain.engines.ranking import Evidence, Ranking
from sayagain.grammar import Reading
from sayagain.result import REASONS, Alternative, Result
from sayagain.signal.endpoints import Obstacle

DEFAULT_THRESHOLD = 0.6

_LONGEST_COMMAND_S = 16.0  # longer sound is still searched, but is too long if that fails
_CLOSE = 0.25  # the rivals' confidence over the first's
_PLAUSIBLE = 0.3  # the confidence that some command was said
_NOISY_DB = 14.0


def decide(ranking: Ranking, threshold: float | None) -> Result:
    """`threshold` is the caller's, if they stated one."""
    if ranking.obstacle:
        return _unheard(ranking.obstacle)
    if (evidence := ranking.evidence) is None:
        return Result(status="rejected", reason="not_a_command", detail=REASONS["not_a_command"])
    # Rounded down, so that they still sum to at most 1.
    confidences = [math.floor(p * 1e4) / 1e4 for p in ranking.probabilities]
    readings = [hypothesis.reading for hypothesis in ranking.hypotheses]
    alternatives = tuple(
        Alternative(reading.text, reading.intent, copy.deepcopy(dict(reading.slots)), confidence)
        for reading, confidence in zip(readings, confidences, strict=True)
    )
    first = alternatives[0]
    reason = (
        None
        if first.confidence >= _needed(readings[0], threshold)
        else _reason(evidence, confidences)
    )
    return Result(
        status="too_long" if reason == "too_long" else "rejected" if reason else "accepted",
        text="" if reason else first.text,
        intent=None if reason else first.intent,
        slots={} if reason else copy.deepcopy(first.slots),
        confidence=first.confidence,
        start=round(evidence.pieces[0].start_s, 3),
        end=round(evidence.pieces[-1].end_s, 3),
        reason=reason,
        detail=REASONS[reason] if reason else None,
        alternatives=alternatives,
        slot_details=slot_details(readings, confidences, evidence),
        next_state=None if reason else readings[0].command.next_state,
    )


def _needed(reading: Reading, stated: float | None) -> float:
    """A stated threshold never lowers an intent's own, but 0 turns rejection off."""
    own = reading.command.threshold
    if stated is None:
        return DEFAULT_THRESHOLD if own is None else own
    return max(stated, own or 0) if stated else 0


def _unheard(obstacle: Obstacle) -> Result:
    return Result(status=obstacle, reason=obstacle, detail=REASONS[obstacle])


def _reason(evidence: Evidence, confidences: list[float]) -> str:
    if evidence.sound_s > _LONGEST_COMMAND_S:
        return "too_long"
    plausible = sum(confidences) > _PLAUSIBLE
    rivals, others = sum(confidences[1:]), 1 - sum(confidences)
    if plausible and rivals > min(_CLOSE * confidences[0], others):
        return "too_close"
    if evidence.cut_off:
        return "cut_off"
    if evidence.rise_db < _NOISY_DB:
        return "too_noisy"
    return "unsure" if plausible else "not_a_command"
