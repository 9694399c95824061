"""The error of this package, and how its messages name many things."""

from collections.abc import Collection
from itertools import islice

from sayagain.errors import SayAgainError

_NAMED = 8


class TeamsError(SayAgainError, ValueError):
    """Transcripts, scores or a team model that cannot be read, written or used."""


def listed(names: Collection[str]) -> str:
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(f"'{name[:60]}'" for name in islice(names, _NAMED)) + more
