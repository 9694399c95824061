"""Accept the first choice, or say why the speaker should say again."""

import copy
import math
from dataclasses import replace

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


def decide(ranking: Ranking, threshold: float | None, *, wary: bool = False) -> Result:
    """`threshold` is one that was stated or saved. If `wary`, loud noise may still ask for more."""
    if ranking.obstacle:
        return _unheard(ranking.obstacle)
    if (evidence := ranking.evidence) is None:
        return refused(Result(status="rejected"), "not_a_command")
    # Rounded down, so that they still sum to at most 1.
    shares = zip(ranking.hypotheses, ranking.probabilities, strict=True)
    asleep = ranking.hypotheses[0].reading.asleep
    kept = [(h.reading, math.floor(p * 1e4) / 1e4) for h, p in shares if h.reading.asleep == asleep]
    readings, confidences = [reading for reading, _ in kept], [share for _, share in kept]
    alternatives = tuple(
        Alternative(reading.text, reading.intent, copy.deepcopy(dict(reading.slots)), confidence)
        for reading, confidence in kept
    )
    first = alternatives[0]
    result = Result(
        status="accepted",
        text=first.text,
        intent=first.intent,
        slots=copy.deepcopy(first.slots),
        confidence=first.confidence,
        start=round(evidence.pieces[0].start_s, 3),
        end=round(evidence.pieces[-1].end_s, 3),
        alternatives=alternatives,
        slot_details=slot_details(readings, confidences, evidence),
        next_state=readings[0].command.next_state,
    )
    if asleep:
        return refused(result, "no_wake")
    in_noise = (evidence.needed or 0) * (wary or threshold is None)
    sure = first.confidence >= max(_needed(readings[0], threshold), in_noise)
    return result if sure else refused(result, _reason(evidence, confidences))


def refused(result: Result, reason: str) -> Result:
    """With nothing left in it that a careless caller could act on."""
    return replace(
        result,
        status="too_long" if reason == "too_long" else "rejected",
        text="",
        intent=None,
        slots={},
        reason=reason,
        detail=REASONS[reason],
        next_state=None,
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
    if evidence.needed and DEFAULT_THRESHOLD <= confidences[0] < evidence.needed:
        return "too_noisy"
    plausible = sum(confidences) > _PLAUSIBLE
    rivals, others = sum(confidences[1:]), 1 - sum(confidences)
    if plausible and rivals > min(_CLOSE * confidences[0], others):
        return "too_close"
    if evidence.cut_off:
        return "cut_off"
    if evidence.rise_db < _NOISY_DB:
        return "too_noisy"
    return "unsure" if plausible else "not_a_command"
