"""The methods and their evaluation, on missions with a planted truth."""

import pickle
import random
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from threadpoolctl import threadpool_limits

from sayagain import teams
from sayagain.teams import Corpus, Mission, Model, TeamsError, Turn, store
from sayagain.teams.paper import stepwise
from tests.conftest import SHARED, needs_shared

METHODS = ["ridge", "k-near", "lsa-plus", "word-count"]
FILLER = [a + b + c for a in "bdfg" for b in "aeiou" for c in "lmnp"]


@pytest.fixture(scope="module", autouse=True)
def _one_thread():
    with threadpool_limits(1):
        yield


def planted(count=36, seed=0, size=6):
    """The more often a team says "copy" in place of "sorry", the higher its score."""
    chance, missions = random.Random(seed), []
    for n in range(count):
        quality, turns = chance.random(), []
        for at in range(12):
            word = "copy" if chance.random() < quality else "sorry"
            turns.append(Turn("AB"[at % 2], " ".join([word, *chance.choices(FILLER[:12], k=4)])))
        missions.append(Mission(f"m{seed}-{n}", turns, f"t{n // size}", 100 * quality))
    return missions


def evaluated(missions, method="ridge"):
    return teams.evaluate(Corpus(missions), method, permutations=19, compare=False)


@pytest.fixture(scope="module")
def model():
    return teams.train(Corpus(planted(60)), permutations=19)


@pytest.mark.parametrize("method", METHODS[:3])
def test_a_planted_signal_is_found(method):
    run = evaluated(planted(), method)
    assert run.r == pytest.approx(stats.pearsonr(run.predicted, run.corpus.scores)[0], abs=1e-4)
    assert 0.3 < run.summary["low"] < run.r < run.summary["high"]
    assert run.summary["skill"]
    assert run.summary["baseline"]["beaten"]


@pytest.mark.parametrize("method", METHODS)
def test_a_team_has_no_part_in_its_own_predictions(method):
    missions = planted()
    loud = [replace(own, turns=[Turn("A", f"copy bal {own.name} " * 50)]) for own in missions[1:6]]
    changed = [replace(own, score=-500.0) for own in (missions[0], *loud)] + missions[6:]
    before, after = (evaluated(own, method).predicted for own in (missions, changed))
    assert before[0] == after[0]
    assert (before[6:] != after[6:]).any()


def test_knowing_a_team_by_its_words_is_no_skill():
    levels = np.random.default_rng(1).normal(size=6)
    missions = [
        replace(own, turns=[*own.turns, Turn("A", f"{own.team} " * 9)], score=levels[n // 6])
        for n, own in enumerate(planted())
    ]
    summary = evaluated(missions).summary
    assert not summary["skill"]
    assert "predicts nothing" in summary["conclusions"][0]
    assert evaluated([replace(own, team="") for own in missions]).r > 0.8


def test_a_column_that_explains_the_scores_is_named():
    missions = [
        replace(own, columns={"day": f"{own.score / 10:.1f}", "room": "ab"[n % 2]})
        for n, own in enumerate(planted())
    ]
    (caution,) = evaluated(missions).summary["cautions"]
    assert caution.startswith("'day' alone explains the scores as well as")


@pytest.mark.parametrize("method", METHODS)
def test_the_unit_of_the_scores_does_not_matter(method):
    missions = planted(18, size=3)
    scaled = [replace(own, score=7 - own.score * 1e-4) for own in missions]
    assert evaluated(scaled, method).r == pytest.approx(evaluated(missions, method).r, abs=1e-3)


@pytest.mark.parametrize("method", METHODS)
def test_missions_with_nothing_in_common_are_a_finding(method):
    missions = [Mission(f"m{n}", [Turn("A", FILLER[9 * n])], f"t{n % 3}", n % 2) for n in range(6)]
    assert not evaluated(missions, method).summary["skill"]


@pytest.mark.parametrize("seed", range(10))
def test_stepwise_finds_the_columns_and_fits_them_by_least_squares(seed):
    x = (chance := np.random.default_rng(seed)).normal(size=(200, 6))
    x[:, 4], x[:, 5] = x[:, 0] + x[:, 1] + chance.normal(size=200) / 2, 3
    y = x[:, 0] + x[:, 1] + chance.normal(size=200) / 10
    weights = stepwise(x, y)
    chosen = np.column_stack([x[:, weights != 0], np.ones(200)])
    assert weights[weights != 0] == pytest.approx(np.linalg.lstsq(chosen, y)[0][:-1])
    assert weights == pytest.approx([1, 1, 0, 0, 0, 0], abs=0.07)


def test_background_teaches_the_space_new_words():
    missions, asked = planted(24), Mission("new", [Turn("A", "wilco")])
    background = ["wilco copy"] * 9 + [f"word{n}" for n in range(98)] * 4  # the space must merge
    assert teams.train(Corpus(missions), "k-near", permutations=19).similar(asked) == []
    taught = teams.train(Corpus(missions, background), "k-near", permutations=19)
    assert taught.similar(asked)[0][0].score > np.median([own.score for own in missions])


def test_intervals_hold_for_new_teams(model):
    pairs = [(model.predict(own), own.score) for own in planted(200, seed=1)]
    assert 0.8 < np.mean([guess.low <= score <= guess.high for guess, score in pairs]) < 0.99
    assert not any(guess.warnings for guess, _ in pairs)


def test_a_prediction_says_when_not_to_trust_it(model):
    assert "this very mission" in model.predict(planted(1)[0]).warnings[0]
    words, length = model.predict(Mission("new", [Turn("A", "guten Tag")])).warnings
    assert "only 0% of the words" in words
    assert "number of words is 2," in length


def test_the_briefing_finds_the_passages_that_matter(model):
    calls = ["sorry"] * 4 + ["dam"] * 4 + ["copy"] * 4
    turns = [Turn("AB"[n % 2], f"{call} bal bem bin bap") for n, call in enumerate(calls)]
    briefing = teams.debrief(Mission("new", turns), model)
    assert (briefing.lowered[0].turns, briefing.raised[0].turns) == (range(4), range(8, 12))
    assert briefing.course[0].score < briefing.course[-1].score == briefing.prediction.score


@pytest.mark.parametrize(("lower", "call"), [(False, "sorry"), (True, "copy")])
def test_only_a_likeness_to_a_failure_is_flagged(lower, call):
    noted = [replace(own, notes=f"about {own.name}") for own in planted()]
    model = teams.train(Corpus(noted), lower_is_better=lower, permutations=19)
    for word in ("sorry", "copy"):
        turns = [Turn("A", f"{word} {' '.join(FILLER[n % 3 : 12 : 3])}") for n in range(12)]
        flags = [own for own in teams.follow(turns, model) if isinstance(own, teams.Flag)]
        assert bool(flags) == (word == call)
        assert all(flag.text.endswith(f"about {flag.like}") for flag in flags)


@pytest.mark.parametrize("method", METHODS)
def test_a_model_survives_its_file(tmp_path, method):
    trained, (new,) = teams.train(Corpus(planted(18)), method, permutations=19), planted(1, 5)
    trained.save(tmp_path / "m")
    loaded = Model.load(tmp_path / "m")
    assert (loaded.predict(new), loaded.similar(new)) == (
        trained.predict(new),
        trained.similar(new),
    )
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


def test_other_files_are_neither_loaded_nor_replaced(model, write, tmp_path, monkeypatch):
    model.save(path := tmp_path / "m")
    data = path.read_bytes()
    flipped = data[:-9] + bytes([data[-9] ^ 1]) + data[-8:]
    for content in (b"", data[:-9], flipped, pickle.dumps({})):
        with pytest.raises(TeamsError, match="not a team model, or it is damaged"):
            Model.load(write(content))
    with pytest.raises(TeamsError, match="left as it is"):
        model.save(write("mission,score"))
    with monkeypatch.context() as patch:
        patch.setattr(store, "FORMAT", 2)
        model.save(path)
    with pytest.raises(TeamsError, match="format 2, from a newer"):
        Model.load(path)


def test_the_generator_makes_the_errors_of_table_1():
    assert len(teams.LEVELS) == 12
    assert {round(v.insertions + v.deletions + v.substitutions, 9) for v in teams.LEVELS} == {1}
    garbler, mission = teams.Garbler(FILLER), Mission("m", [Turn("A", " ".join(FILLER))] * 500)
    garbled = garbler.garble(mission, teams.LEVELS[0], random.Random(0))
    made = [garbler.edits[kind] for kind in ("insertions", "deletions", "substitutions")]
    assert np.array(made) / 400 == pytest.approx([2.9, 8.12, 17.98], abs=0.5)
    assert garbled.word_count == mission.word_count + made[0] - made[1]


@pytest.mark.parametrize(
    ("shares", "heard"),
    [((0, 0, 1), {"issues", "isle"}), ((1, 0, 0), {"is", "issues", "isle", "islands", "it"})],
)
def test_the_generator_keeps_to_the_papers_limits(shares, heard):
    garbler = teams.Garbler(["is issues isle islands it intelligence"])
    mission = Mission("m", [Turn("A", "Is " * 200)])
    garbled = garbler.garble(mission, teams.Level("all", 1, *shares), random.Random(0))
    assert set(garbled.turns[0].text.split()) == heard


def test_the_study_measures_made_and_real_errors():
    missions = planted(12, size=4)
    heard = [replace(own, turns=own.turns[3:]) for own in missions]
    levels = teams.LEVELS[0], teams.LEVELS[-1]
    study = teams.noise_study(Corpus(missions), levels=levels, samples=2, recognised=heard)
    best, worst = (own["cosine"]["mean"] for own in study["levels"])
    assert study["verbatim"]["cosine"] == 1 > best > worst
    assert (study["verbatim"]["error"], study["recognised"]["error"]) == (0, 0.25)
    with pytest.raises(TeamsError, match="lack missions: 'm0-0'"):
        teams.noise_study(Corpus(missions), recognised=heard[1:])


@needs_shared
@pytest.mark.parametrize(("name", "least"), [("maptask", 0.5), ("delidata", 0.63), ("multicat", 0)])
def test_real_teams(name, least):
    folder = SHARED / "corpora/teams" / name
    corpus = teams.read_corpus(folder / "turns.csv", folder / "scores.csv")
    summary = teams.evaluate(corpus, permutations=19, compare=False).summary
    if least:
        assert (summary["r"] >= least, summary["skill"], summary["cautions"]) == (True, True, [])
    else:
        assert "'mission_number' alone explains" in summary["cautions"][0]
