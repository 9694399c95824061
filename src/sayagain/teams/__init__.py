"""Predicts a team's performance from its speech, and debriefs it; after Foltz, Laham and Derr."""
# ruff: noqa: E402

from sayagain.extras import extra
from sayagain.teams.errors import TeamsError

extra("sklearn", "teams", TeamsError)

from sayagain.teams.briefing import Briefing, debrief
from sayagain.teams.corpus import Corpus, read_corpus
from sayagain.teams.evaluation import Evaluation, evaluate
from sayagain.teams.live import Flag, Score, follow
from sayagain.teams.missions import Mission
from sayagain.teams.model import Model, Prediction, train
from sayagain.teams.noise import LEVELS, Garbler, Level
from sayagain.teams.pages import write_evaluation
from sayagain.teams.study import noise_study, write_study
from sayagain.teams.transcripts import read_missions
from sayagain.transcription.turns import Turn

__all__ = [
    "LEVELS",
    "Briefing",
    "Corpus",
    "Evaluation",
    "Flag",
    "Garbler",
    "Level",
    "Mission",
    "Model",
    "Prediction",
    "Score",
    "TeamsError",
    "Turn",
    "debrief",
    "evaluate",
    "follow",
    "noise_study",
    "read_corpus",
    "read_missions",
    "train",
    "write_evaluation",
    "write_study",
]
