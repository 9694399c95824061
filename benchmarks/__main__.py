"""Accuracy and CPU time beside PocketSphinx, in one run, on the same files.

    python -m benchmarks CORPORA [SUITE...]

CORPORA holds the folders that docs/measurements.md names, or is itself one
corpus: a folder with `manifest.csv` and `grammar.yaml`.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks import (
    efforts,
    features,
    interfaces,
    lab,
    listening,
    profiles,
    serving,
    suites,
    teams,
    telephone,
    transcription,
)
from benchmarks.bench import Bench
from benchmarks.corpora import PARTS
from benchmarks.processes import processor

MODULES = (
    suites,
    efforts,
    profiles,
    listening,
    lab,
    telephone,
    serving,
    interfaces,
    features,
    transcription,
    teams,
)
SUITES = {name: suite for module in MODULES for name, suite in module.SUITES.items()}


def main():
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", type=lambda name: Path(name).resolve())
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of: {', '.join(SUITES)}")
    parser.add_argument("--part", choices=PARTS, default="held-out", help="speakers to score")
    parser.add_argument("--model", default="tiny.en")
    parser.add_argument("--limit", type=int, help="clips at most in each measurement")
    parser.add_argument("--no-peer", action="store_true", help="leave PocketSphinx out")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"no such suite: {', '.join(unknown)}")
    print(f"{options.model} on {processor()}, one thread; {options.part} speakers")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        if (options.corpora / "manifest.csv").exists():
            bench.compare(options.corpora.name, bench.material("."))
            return
        for name in options.suites or SUITES:
            print(f"\n{name}: {SUITES[name].__doc__}", flush=True)
            SUITES[name](bench)


if __name__ == "__main__":
    main()
