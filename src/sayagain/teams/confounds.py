"""Whether something other than speech, such as the mission's number, explains the scores."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from sayagain.teams.cells import decimal_mark, is_missing, number
from sayagain.teams.corpus import Corpus
from sayagain.teams.counts import Reals
from sayagain.teams.measures import Scale
from sayagain.teams.methods import folds
from sayagain.teams.missions import key
from sayagain.teams.skill import with_interval

ORDER = "mission number (by name, within each team)"

_MOST_COLUMNS, _MOST_LEVELS = 50, 30


def confounds(corpus: Corpus, predicted: Reals) -> list[dict[str, Any]]:
    """For each column, its own held-out r, and what is `left` of the model's beside it."""
    found = []
    for name, x in _columns(corpus):
        alone = np.empty_like(predicted)
        for kept, held in folds(corpus.teams):
            line = np.linalg.lstsq(x[kept] - x[kept].mean(axis=0), corpus.scores[kept], 1e-9)[0]
            alone[held] = (x[held] - x[kept].mean(axis=0)) @ line + corpus.scores[kept].mean()
        both, centred = np.column_stack([predicted, corpus.scores]), x - x.mean(axis=0)
        rest = both - centred @ np.linalg.lstsq(centred, both, 1e-9)[0]
        left = with_interval(rest[:, 0], rest[:, 1], corpus.teams)
        own = with_interval(alone, corpus.scores, corpus.teams)
        found.append({"name": name, **own, "left": left})
    return found


def _columns(corpus: Corpus) -> Iterator[tuple[str, Reals]]:
    so_far: Counter[int] = Counter()
    order = []
    for team in corpus.teams:
        so_far[team] += 1
        order.append(str(so_far[team]))
    names = list(dict.fromkeys(name for own in corpus.missions for name in own.columns))
    columns = {
        name: [own.columns.get(name, "") for own in corpus.missions]
        for name in names[:_MOST_COLUMNS]
    }
    for name, cells in (columns | {ORDER: order}).items():
        if len(set(cells)) > 1 and (x := _as_numbers(cells)) is not None:
            yield name, x


def _as_numbers(cells: Sequence[str]) -> Reals | None:
    """A column of numbers, or one for each of a few categories."""
    mark = decimal_mark(cells, ";") or "."
    try:
        values = [[np.nan if is_missing(own) else number(own, mark)] for own in cells]
        return Scale.fit(np.array(values))(np.array(values))
    except ValueError:
        levels, places = np.unique([key(own)[:100] for own in cells], return_inverse=True)
        few = len(levels) <= min(_MOST_LEVELS, len(cells) / 2)
        return np.eye(len(levels))[places] if few else None
