"""The public way to measure a grammar."""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sayagain.engines.effort import DEFAULT_EFFORT, Effort
from sayagain.engines.names import DEFAULT_ENGINE
from sayagain.engines.sound import Sound, hear
from sayagain.errors import AudioError, LabError, OptionError
from sayagain.grammar.active import Selection
from sayagain.grammar.saved import save_threshold
from sayagain.lab import oracles
from sayagain.lab.conditions import MAX_CONDITIONS, Condition, load_noise
from sayagain.lab.corpus import Corpus, Item, read_corpus
from sayagain.lab.journal import Journal
from sayagain.lab.summary import Summariser
from sayagain.lab.synthetic import SENTENCES, synthetic_corpus
from sayagain.lab.trials import Bench, Setup, Trial, keep_loaded, run_batch
from sayagain.lab.workers import Progress, batched, mapper
from sayagain.machine import cores
from sayagain.signal.microphones import Array
from sayagain.writing import File, written

_SAMPLED = 50  # clips
_BATCH = 12  # trials
_RETRIED = 20, 0.02  # failures that the oracles hear again: so many, or that share of the trials
_FOR_SYNTHETIC = (Condition(), Condition(noise="pink", snr_db=6))


@dataclass(frozen=True, eq=False)
class Evaluation:
    summary: dict[str, Any]
    """Every figure, as `--json` prints it."""
    _corpus: Corpus
    _journal: Journal
    _bench: Bench

    @property
    def accuracy(self) -> float | None:
        """The share of the commands that were accepted and right; None if there were none."""
        accuracy: float | None = self.summary["accuracy"]
        return accuracy

    def trials(self) -> Iterator[Trial]:
        return itertools.chain.from_iterable(self._journal)

    def write_report(self, path: File) -> None:
        """One HTML file that needs no other."""
        from sayagain.lab.report import report

        _write(path, [report(self.summary, self._clips(), self._bench)], "utf-8")

    def write_json(self, path: File) -> None:
        _write(path, [json.dumps(self.summary), "\n"], "utf-8")

    def write_csv(self, path: File) -> None:
        """A row for each trial."""
        from sayagain.lab.sheet import lines

        _write(path, lines(self.trials(), self.summary), "utf-8-sig")

    def save_threshold(self) -> Path:
        """Beside the grammar, where every later use of it finds the advised threshold."""
        advice = self.summary["advice"]
        if self._corpus.synthetic or not advice["threshold"]:
            why = "synthesised voices cannot set one" if advice["threshold"] else "none will do"
            raise LabError(f"no threshold was saved: {why}")
        grounds = {name: self.summary[name] for name in ("engine", "model", "effort")}
        grounds["false_acceptance"] = advice["false_acceptance"]
        grounds["proven_in_noise"] = advice["threshold"]["proven"] and self._was_noisy()
        grammar = Path(self._bench.setup.grammar)
        return save_threshold(grammar, advice["threshold"]["threshold"], **grounds)

    def _was_noisy(self) -> bool:
        """Whether half of the trials were in loud noise, going by a sample."""
        bench, loud = self._bench, []
        every = 1 + self.summary["clips"]["total"] // _SAMPLED
        items = itertools.islice(self._corpus, 0, None, every)
        for item, condition in itertools.product(items, bench.setup.conditions):
            with contextlib.suppress(AudioError):
                sound = hear(bench.degraded(item, item.clip(), condition))
                loud += [sound.activity.very_noisy] if isinstance(sound, Sound) else []
        return 2 * sum(loud) >= max(1, len(loud))

    def _clips(self) -> Iterator[tuple[Item, list[Trial]]]:
        return zip(self._corpus, self._journal, strict=True)


def evaluate(
    grammar: File,
    corpus: File | Corpus | None = None,
    *,
    conditions: Sequence[Condition] = (),
    seed: int = 0,
    engine: str = DEFAULT_ENGINE,
    model: File | None = None,
    effort: Effort = DEFAULT_EFFORT,
    profile: File | None = None,
    threshold: float | None = None,
    array: Array | None = None,
    false_acceptance: float = 0.01,
    retried: int | None = None,
    voices: Sequence[str] = (),
    sentences: int = SENTENCES,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = lambda steps, title, total: steps,
    **selection: Any,
) -> Evaluation:
    """Recognise every clip under every condition, and measure.

    Args:
        grammar: Its file.
        corpus: A manifest, folders named by word, a Kaldi directory or NeMo JSON lines. With none,
            so many of the grammar's `sentences` are synthesised in some `voices`.
        conditions: By default, the clips as they were recorded.
        seed: Chooses the stretches of noise.
        engine, model, effort, profile, threshold, array: As for a `Recognizer`, but as paths.
        false_acceptance: The rate for which a threshold is advised.
        retried: How many failures the oracles hear again. By default 20, or 2% of the trials.
        workers: Processes; by default one for each core.
        scheduler: The address of a Dask cluster whose workers see the same files.
        selection: `state`, `intents`, `lists` and `context`, as for `recognize`.
    """
    if not 0 <= false_acceptance <= 1:
        raise OptionError(f"the false-acceptance rate must be from 0 to 1, not {false_acceptance}")
    if seed < 0 or (workers is not None and workers < 1) or len(conditions) > MAX_CONDITIONS:
        raise OptionError(
            f"the seed is from 0, workers from 1, and conditions up to {MAX_CONDITIONS}"
        )
    chosen = Selection.of(**selection)
    setup = Setup(
        grammar=os.path.abspath(grammar),
        conditions=tuple(conditions or (_FOR_SYNTHETIC if corpus is None else [Condition()])),
        seed=seed,
        engine=engine,
        effort=effort,
        model=(os.path.abspath(model) if os.path.isdir(model) else str(model)) if model else None,
        profile=os.path.abspath(profile) if profile else None,
        threshold=threshold,
        array=array,
        selection={name: getattr(chosen, name) for name in selection},
    )
    for condition in setup.conditions:
        if condition.noise:
            load_noise(condition.noise)
    if not isinstance(corpus, Corpus | None):
        corpus = read_corpus(Path(corpus))
    bench = Bench(setup)
    if corpus is None:
        corpus = synthetic_corpus(
            bench.recognizer.grammar, setup.selection, voices, sentences, progress
        )
    key, count = _look_over(corpus, bench)
    keep_loaded(key, bench)
    journal, summariser, finished = Journal(key), Summariser(bench, corpus), False
    size = max(1, _BATCH // len(setup.conditions))
    try:
        with mapper(min(workers or cores(), -(-count // size)), scheduler) as shared:
            for trials in journal:
                summariser.add(trials)
            batches = batched(itertools.islice(corpus, journal.done, None), size)
            left = -(-(count - journal.done) // size)
            title = f"Carrying on from clip {journal.done:,}" if journal.done else "Recognising"
            for clips in progress(shared(partial(run_batch, key, setup), batches), title, left):
                journal.add(clips)
                for trials in clips:
                    summariser.add(trials)
            most = max(_RETRIED[0], round(_RETRIED[1] * count * len(setup.conditions)))
            failures = oracles.sample(
                zip(corpus, journal, strict=True), most if retried is None else retried
            )
            retries = shared(partial(oracles.retry_batch, key, setup), batched(failures, 4))
            mended = list(itertools.chain.from_iterable(retries))
        finished = True
    finally:
        journal.close(finished=finished)
    return Evaluation(summariser.summary(false_acceptance, mended), corpus, journal, bench)


def _look_over(corpus: Corpus, bench: Bench) -> tuple[str, int]:
    """Finds a bad row before any work is done. Returns a key for the run, and its clips' number."""
    setup, grammar, count = bench.setup, Path(bench.setup.grammar), 0
    files: list[File] = [
        *sorted(
            grammar.rglob("*") if grammar.is_dir() else grammar.parent.glob(f"*{grammar.suffix}")
        ),
        *filter(None, [setup.profile, setup.model, *(own.noise for own in setup.conditions)]),
    ]
    known = version("sayagain"), setup, bench.recognizer.threshold, list(map(_stamp, files))
    key = hashlib.sha256(ascii(known).encode())
    for count, item in enumerate(corpus, 1):  # noqa: B007
        try:
            bench.judge(item.state)
        except OptionError as error:
            if not item.state:
                raise
            raise LabError(f"{corpus.name}: {item.name}: {error}") from error
        key.update(ascii((item, _stamp(item.path))).encode())
    if not count:
        raise LabError(f"{corpus.name}: there are no clips")
    return key.hexdigest()[:32], count


def _stamp(path: File) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _write(path: File, parts: Iterable[str], encoding: str) -> None:
    with written(path, LabError, encoding) as file:
        file.writelines(parts)
