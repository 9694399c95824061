"""Scored missions, checked and ready to learn from."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import DisjointSet  # type: ignore[import-untyped]

from sayagain.teams.counts import Counts
from sayagain.teams.errors import TeamsError, listed
from sayagain.teams.files import files_in, read_text
from sayagain.teams.measures import Features
from sayagain.teams.methods import Training
from sayagain.teams.missions import Mission, key, words
from sayagain.teams.scores import read_columns, read_scores
from sayagain.teams.transcripts import SUFFIXES, read_missions
from sayagain.transcription.turns import Turn
from sayagain.writing import File

FEWEST_TEAMS, FEWEST_MISSIONS = 3, 6
MAX_MISSIONS = 50_000
MAX_PARAGRAPHS = 100_000

_FEW_TEAMS, _FEW_MISSIONS = 10, 30


class Corpus:
    """The missions that have words and a score, in the order of their names.

    `background` is paragraphs about the domain, which help to shape the LSA space.

    Raises:
        TeamsError: If too few are left, or their scores are all equal.
    """

    def __init__(
        self,
        missions: Iterable[Mission],
        background: Iterable[str] = (),
        warnings: Iterable[str] = (),
    ) -> None:
        self.warnings, self.background = list(warnings), [own for own in background if words(own)]
        self.missions = self._usable(sorted(missions, key=lambda own: _natural(own.name)))
        if len(self.missions) > MAX_MISSIONS or len(self.background) > MAX_PARAGRAPHS:
            raise TeamsError(
                f"there may be {MAX_MISSIONS:,} missions and {MAX_PARAGRAPHS:,} paragraphs of "
                "background at most"
            )
        self.scores = np.array([own.score for own in self.missions], float)
        self.digests = [own.digest for own in self.missions]
        self.teams = np.array(self._teams(), np.int64)
        self.team_count = len(set(self.teams))
        self._check()

    @cached_property
    def training(self) -> Training:
        paragraphs = [[Turn("", text)] for text in self.background]
        features = Features.of([own.turns for own in self.missions])
        return Training(features, self.teams, Counts.of(paragraphs) if paragraphs else None)

    def _usable(self, missions: Sequence[Mission]) -> list[Mission]:
        usable, unscored, empty = [], [], []
        for own in missions:
            if not any(words(turn.text) for turn in own.turns):
                empty.append(own.name)
            elif own.score is None or not np.isfinite(own.score):
                unscored.append(own.name)
            else:
                usable.append(own)
        self._name("Missions without a score are left out", unscored)
        self._name("Empty missions are left out", empty)
        return usable

    def _teams(self) -> list[int]:
        """A number for each mission. Teams that share a transcript get the same one."""
        teams = [key(own.team) or n for n, own in enumerate(self.missions)]
        joined, copies = DisjointSet(teams), defaultdict(list)
        for n, digest in enumerate(self.digests):
            copies[digest].append(n)
            joined.merge(teams[n], teams[copies[digest][0]])
        names = [self.missions[n].name for own in copies.values() if len(own) > 1 for n in own]
        self._name("Missions with duplicate transcripts are held out together", names)
        self._name(
            "Missions with no team each count as a team of their own, which flatters r if they "
            "are not; add a column 'team'",
            [own.name for own in self.missions if not own.team],
        )
        numbers: dict[object, int] = {}
        return [numbers.setdefault(joined[team], len(numbers)) for team in teams]

    def _check(self) -> None:
        count, said = len(self.missions), "".join(f"\n{line}" for line in self.warnings)
        size = f"scored missions: {count:,}; teams: {self.team_count:,}"
        if self.team_count < FEWEST_TEAMS or count < FEWEST_MISSIONS:
            what = "teams" if self.team_count < FEWEST_TEAMS else "missions"
            raise TeamsError(
                f"too few {what} to hold any out ({size}). It takes {FEWEST_MISSIONS} missions of "
                f"{FEWEST_TEAMS} teams at least; `teams debrief` works without a model{said}"
            )
        if not np.ptp(self.scores):
            raise TeamsError(
                f"the scores are all equal ({self.scores[0]:g}), so there is nothing to predict"
                + said
            )
        if self.team_count < _FEW_TEAMS or count < _FEW_MISSIONS:
            self.warnings.append(f"With so few teams or missions ({size}), r is very uncertain.")

    def _name(self, fault: str, names: Sequence[str]) -> None:
        if names:
            self.warnings.append(f"{fault} ({len(names):,}): {listed(names)}.")


def read_corpus(
    turns: File,
    scores: File,
    *,
    score: str = "score",
    columns: File | None = None,
    background: Iterable[File] = (),
) -> Corpus:
    """`score` is the heading of the scores.

    `columns` is a sheet with more about each mission; by default, `missions.csv` beside the scores.
    """
    warnings: list[str] = []
    scored = read_scores(scores, score, warnings)
    beside = Path(scores).with_name("missions.csv")
    more = read_columns(columns) if columns else {}
    if not columns and beside.is_file() and beside not in (Path(turns), Path(scores)):
        try:
            more = read_columns(beside)
        except TeamsError as error:
            warnings.append(f"Its columns are not compared with the scores: {error}.")
    missions, moved = [], []
    sheets = {Path(own).resolve() for own in (scores, columns or beside)}
    files = [
        own
        for own in files_in(turns, SUFFIXES)
        if own == Path(turns) or own.resolve() not in sheets
    ]
    for own in read_missions(files, warnings):
        if row := scored.pop(key(own.name), None):
            moved += [own.name] * bool(row.team and own.team and key(row.team) != key(own.team))
            known = {**more.get(key(own.name), {}), **row.columns}
            own = replace(row, turns=own.turns, team=row.team or own.team, columns=known)
        missions.append(own)
    if unmatched := [own.name for own in scored.values() if own.score is not None]:
        warnings.append(
            f"Scores without a mission are left out ({len(unmatched):,}): {listed(unmatched)}."
        )
    if moved:
        warnings.append(
            f"The turns name another team than the scores, which hold: {listed(moved)}."
        )
    if columns and not any(key(own.name) in more for own in missions):
        raise TeamsError(f"{columns}: it names none of the missions")
    documents = (read_text(path) for own in background for path in files_in(own, (".txt", ".md")))
    paragraphs = (part for text in documents for part in re.split(r"\n\s*\n", text))
    return Corpus(missions, paragraphs, warnings)


def _natural(name: str) -> list[tuple[int, str]]:
    """Puts "run 2" before "run 10"."""
    return [(len(part) * (n % 2), part) for n, part in enumerate(re.split(r"(\d+)", key(name)))]
