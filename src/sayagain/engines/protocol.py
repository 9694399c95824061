"""What every engine offers."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar, cast

from sayagain.audio.clip import Clip
from sayagain.engines.effort import Effort
from sayagain.engines.ranking import Ranking, Word, scores_in
from sayagain.engines.snapshot import Snapshot
from sayagain.grammar import Grammar, Reading
from sayagain.profiles.takes import Take, Takes

_Ready = TypeVar("_Ready", bound=Snapshot)


class Engine(Protocol[_Ready]):
    """Holds nothing that changes, so threads may share it. `takes` are a profile's, or none.

    An engine that inherits from this need only define `rank`.
    """

    def at(self, effort: Effort) -> "Engine[_Ready]":
        """This engine, or one that takes its snapshots and works harder. It may fetch networks."""
        return self

    def prepare(self, grammar: Grammar) -> _Ready:
        """Do the work that depends on the grammar alone."""
        return cast(_Ready, Snapshot(grammar))

    def check(self, grammar: _Ready, takes: Takes, pausing: bool) -> None:
        """Learn the takes now; raise `ProfileError` if they cannot serve the grammar.

        With `pausing`, the speaker can be relied on to pause between words if need be.
        """
        return

    def rank(self, clip: Clip, grammar: _Ready, takes: Takes) -> Ranking:
        """The grammar's likeliest meanings."""

    def score(
        self, clip: Clip, grammar: _Ready, takes: Takes, readings: Sequence[Reading]
    ) -> list[float]:
        """Log odds among the given candidates alone, which may take less work than `rank`."""
        return scores_in(self.rank(clip, grammar, takes), readings)

    def locate(self, clip: Clip, takes: Takes, labels: Sequence[str]) -> list[Word]:
        """Where enrolled words lie that are known to have been said, in that order."""
        return []

    def annotate(self, takes: Iterable[Take]) -> str | None:
        """Give takes the notes that save this engine work later. Returns the notes' key."""
        return None
