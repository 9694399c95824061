"""Prepares audio, runs both programs on it as whole processes, and scores what they print."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import sayagain
from benchmarks.corpora import Row, read_corpus
from benchmarks.jsgf import to_jsgf
from benchmarks.processes import run
from sayagain.grammar import Automaton
from sayagain.lab.conditions import Condition
from sayagain.lab.labels import Judge

PEER = Path(__file__).with_name("pocketsphinx_peer.py")


@dataclass(frozen=True)
class Material:
    grammar: Path
    rows: list[Row]
    files: list[Path]
    held: list[bool]
    """Whether the grammar holds what each row says."""
    effort: str = "balanced"


@dataclass(frozen=True)
class Scores:
    """For each clip."""

    first_right: np.ndarray
    confidence: np.ndarray
    accepted: np.ndarray

    @property
    def right(self):
        return self.first_right & self.accepted


def share(hits):
    return f"{np.mean(hits):.1%} ({np.sum(hits)}/{len(hits)})"


class Bench:
    def __init__(self, options, scratch: Path):
        self.options = options
        self.scratch = scratch
        self.network = sayagain.load_network(options.model)
        run("-m", "sayagain", "fetch", "--model", options.model)  # now, not while timed
        self._made = 0

    def noise(self, name):
        return str(self.options.corpora / "noise" / f"{name}.flac")

    def material(
        self,
        corpus,
        *,
        grammar=None,
        noise=None,
        snr_db=0,
        phone=False,
        imposters=False,
        count=None,
    ):
        """Write a corpus as 16 kHz WAV. A `count` is for timing, and draws on every speaker."""
        folder = self.options.corpora / corpus
        grammar = self.options.corpora / grammar if grammar else folder / "grammar.yaml"
        judge = Judge(sayagain.load_grammar(grammar))
        condition = Condition(noise=noise and self.noise(noise), snr_db=snr_db, telephone=phone)

        def held(row):
            return judge.label(row).kind == "command"

        rows = read_corpus(folder, "all" if count else self.options.part)
        rows = [row for row in rows if imposters or held(row)]
        rng = np.random.default_rng([snr_db + 100, len(rows)])
        rows = [rows[i] for i in rng.permutation(len(rows))][:count][: self.options.limit]
        self._made += 1
        files = [self.scratch / f"{self._made}-{i}.wav" for i in range(len(rows))]
        for row, file in zip(rows, files, strict=True):
            file.write_bytes(condition.apply(row.clip(), rng).wav())
        return Material(grammar, rows, files, [held(row) for row in rows])

    def results(self, material):
        """Run the command line with its defaults, but for one thread."""
        flags = ["--json", "--threads", "1", "--model", self.options.model]
        flags += ["--effort", material.effort]
        done = run("-m", "sayagain", "recognize", material.grammar, *material.files, *flags)
        return [json.loads(line) for line in done.lines], done

    def ours(self, material):
        results, done = self.results(material)
        return score(material, results), done

    def peer(self, material):
        """PocketSphinx's text, given the same meaning that ours would have."""
        grammar = sayagain.load_grammar(material.grammar)
        jsgf = self.scratch / "peer.gram"
        jsgf.write_text(to_jsgf(grammar))
        done = run(PEER, jsgf, *material.files)
        automaton, judge = Automaton(grammar), Judge(grammar)
        readings = [automaton.read(line) for line in done.lines]
        right = [
            bool(found) and judge.is_right(row, found[0])
            for row, found in zip(material.rows, readings, strict=True)
        ]
        accepted = np.array([bool(found) for found in readings])
        return Scores(np.array(right), accepted.astype(float), accepted), done

    def compare(self, label, material, *, peer=True):
        """Print one line for the two programs, and return our scores."""
        scores, done = self.ours(material)
        clips = len(material.files)
        wrong = scores.accepted & ~scores.first_right
        line = f"  {label:18} first choice {share(scores.first_right)}, right {share(scores.right)}"
        line += f", wrong {wrong.sum()}, {done.cpu_s / clips * 1000:.1f} ms, {done.peak_mb:.0f} MB"
        if peer and not self.options.no_peer:
            theirs, other = self.peer(material)
            line += f" | PocketSphinx {share(theirs.right)}, {other.cpu_s / clips * 1000:.1f} ms"
            line += f" | CPU ratio {done.cpu_s / other.cpu_s:.2f}"
        print(line, flush=True)
        return scores


def score(material, results):
    """From results as `--json` prints them. The first alternative is what threshold 0 accepts."""
    judge = Judge(sayagain.load_grammar(material.grammar))
    right = [
        any(judge.is_right(row, sayagain.Alternative(**own)) for own in result["alternatives"][:1])
        for row, result in zip(material.rows, results, strict=True)
    ]
    return Scores(
        np.array(right),
        np.array([result["confidence"] for result in results]),
        np.array([result["status"] == "accepted" for result in results]),
    )
