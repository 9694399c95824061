"""Measurements of predicting teams' scores. Each one's docstring is its heading."""

import csv
import json
import random
from dataclasses import replace

import numpy as np

from benchmarks.processes import run
from sayagain import teams
from sayagain.teams.evaluation import described
from sayagain.teams.methods import folds
from sayagain.teams.skill import correlation, shuffled

_LOWER_IS_BETTER = {"maptask": True, "delidata": False}
_SHUFFLES = 20


def _files(bench, name):
    return [bench.options.corpora / "teams" / name / file for file in ("turns.csv", "scores.csv")]


def _corpora(bench):
    return ((name, teams.read_corpus(*_files(bench, name))) for name in _LOWER_IS_BETTER)


def _command(*arguments):
    done = run("-m", "sayagain", "teams", *arguments, "--json")
    return json.loads(
        done.lines[0]
    ), f"{done.wall_s:.0f} s ({done.cpu_s:.0f} of CPU), {done.peak_mb:.0f} MB"


def teams_skill(bench):
    """`teams evaluate`, launch to exit: r with teams held out"""
    for name in (*_LOWER_IS_BETTER, "multicat"):
        summary, cost = _command("evaluate", *_files(bench, name))
        print(f"  {name}: skill {summary['skill']}, p {summary['permutation']['p']}; {cost}")
        for method, own in summary["methods"].items():
            print(f"    {method}: {described(own)}")
        for own in summary["columns"]:
            print(f"    {own['name']}: {described(own)}; beside it {described(own['left'])}")


def teams_shuffled(bench):
    """how often skill is found when the scores are shuffled"""
    for name, corpus in _corpora(bench):
        found = []
        for scores in shuffled(corpus.scores, np.arange(len(corpus.scores)), _SHUFFLES, 1).T:
            mixed = (replace(own, score=s) for own, s in zip(corpus.missions, scores, strict=True))
            found.append(teams.evaluate(teams.Corpus(mixed), compare=False).summary)
        rs, skilled = [own["r"] for own in found], sum(own["skill"] for own in found)
        print(
            f"  {name}: {skilled} of {_SHUFFLES}; mean r {np.mean(rs):.2f}, highest {max(rs):.2f}"
        )


def teams_noise(bench):
    """r at 57% word error, as the mean of five samples; and on a real recogniser's output"""
    for name in _LOWER_IS_BETTER:
        study, cost = _command("noise", *_files(bench, name), "--level", "57%")
        for level in study["levels"]:
            figures = level["r"] | {"cosine": level["cosine"]}
            means = (
                f"{n} {own['mean']:.3f} ± {own['standard_error']:.3f}" for n, own in figures.items()
            )
            print(f"  {name}, {level['name']}: {', '.join(means)}; {cost}", flush=True)
    turns, scores = _files(bench, "multicat")
    options = "--recognised", turns.with_name("turns_asr.csv"), "--level", "none"
    real = _command("noise", turns, scores, *options)[0]["recognised"]
    rs = ", ".join(f"{method} {described(own)}" for method, own in real["r"].items())
    print(f"  multicat, recognised: word error {real['error']:.1%}, cosine {real['cosine']}, {rs}")


def teams_unseen(bench):
    """models trained without a team, on its missions: intervals, garbled text, and live"""
    for name, corpus in _corpora(bench):
        garbler = teams.Garbler(turn.text for own in corpus.missions for turn in own.turns)
        level, chance, rows = (
            next(own for own in teams.LEVELS if own.error == 0.57),
            random.Random(0),
            [],
        )
        for kept, held in folds(corpus.teams):
            part = teams.Corpus(corpus.missions[n] for n in kept)
            model = teams.train(part, lower_is_better=_LOWER_IS_BETTER[name], permutations=19)
            for own in (corpus.missions[n] for n in held):
                whole, half = model.predict(own), own.turns[: (len(own.turns) + 1) // 2]
                garbled = model.predict(garbler.garble(own, level, chance))
                events = teams.follow(own.turns, model)
                rows.append(
                    (
                        own.score,
                        model.predict(replace(own, turns=half)).score,
                        garbled.score,
                        whole.low <= own.score <= whole.high,
                        garbled.low <= own.score <= garbled.high,
                        any(getattr(event, "like", None) for event in events),
                        model.better_than(own.score) < 0.2,
                    )
                )
        scores, halves, garbled, *facts = np.array(rows).T
        inside, inside_garbled, flagged, failed = np.array(facts, bool)
        print(
            f"  {name}: {inside.mean():.0%} inside the 90% interval; half-way r "
            f"{correlation(halves, scores):.2f}; garbled at 57% for a clean model r "
            f"{correlation(garbled, scores):.2f}, {inside_garbled.mean():.0%} inside; flagged as "
            f"like a failure: {flagged[failed].mean():.0%} of {failed.sum()} failures, "
            f"{flagged[~failed].mean():.0%} of the rest",
            flush=True,
        )


def teams_topics(bench):
    """changes of topic: where a mission turns into one of another task, and within missions"""
    names = (*_LOWER_IS_BETTER, "multicat")
    corpora = {name: teams.read_missions(_files(bench, name)[0]) for name in names}
    chance = random.Random(0)

    def changes(turns):
        return [own.turn for own in teams.follow(turns) if isinstance(own, teams.Flag)]

    for name, missions in corpora.items():
        others = [own for other in names if other != name for own in corpora[other][:49]]
        long, found = [own for own in missions if own.word_count >= 300], 0
        for own in long:
            places = changes([*own.turns, *chance.choice(others).turns[:150]])
            found += any(abs(at - len(own.turns)) <= 15 for at in places)
        rate = sum(len(changes(own.turns)) for own in long) / sum(own.word_count for own in long)
        print(f"  {name}: {found} of {len(long)} joins; {1000 * rate:.1f} flags in 1,000 words")


def teams_scale(bench):
    """delidata over and over, each copy garbled a little, as new teams"""
    corpus = teams.read_corpus(*_files(bench, "delidata"))
    garbler = teams.Garbler(turn.text for own in corpus.missions for turn in own.turns)
    level, chance = replace(teams.LEVELS[0], error=0.1), random.Random(0)
    paths = bench.scratch / "turns.csv", bench.scratch / "scores.csv"
    for count in (2500, 5000, 10_000):
        with paths[0].open("w", encoding="utf-8") as turns, paths[1].open("w") as scores:
            rows = csv.writer(turns, lineterminator="\n")
            rows.writerow(["mission", "speaker", "start", "text"])
            scores.write("mission,team,score\n")
            for n in range(count):
                own = garbler.garble(corpus.missions[n % len(corpus.missions)], level, chance)
                rows.writerows((n, turn.speaker, turn.start, turn.text) for turn in own.turns)
                scores.write(f"{n},{n},{own.score}\n")
        print(f"  evaluate, {count:,} missions: {_command('evaluate', *paths)[1]}", flush=True)


SUITES = {
    suite.__name__: suite
    for suite in (teams_skill, teams_shuffled, teams_noise, teams_unseen, teams_topics, teams_scale)
}
