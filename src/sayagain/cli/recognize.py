"""`sayagain recognize`."""

import gc
import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import click

from sayagain.cli.options import (
    array_options,
    engine_options,
    learn_option,
    recognition_options,
    selection_options,
)
from sayagain.machine import cores
from sayagain.result import Result

_MOST_THREADS = 4  # by default; beyond this, Python's own lock is the limit


@click.command()
@click.argument("grammar")
@click.argument("audio", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each file.")
@click.option(
    "--threads",
    type=click.IntRange(1),
    metavar="N",
    help=f"Processor threads.  [default: one for each core, up to {_MOST_THREADS}]",
)
@recognition_options
@learn_option
@engine_options
@array_options
@selection_options
def recognize(
    grammar: str,
    audio: tuple[str, ...],
    as_json: bool,
    threshold: float | None,
    threads: int | None,
    profile: str | None,
    learn: bool,
    engine: str,
    model: str | None,
    effort: Any,
    array: Any,
    **selection: Any,
) -> None:
    """Recognise the command in each AUDIO file; - is standard input.

    The exit status is 0 if every file was read, whatever was heard in it, and 1 if not.
    """
    from sayagain.recognizer import Recognizer

    if audio.count("-") > 1:
        raise click.UsageError("standard input (-) can be read only once")
    threads = min(threads or _MOST_THREADS, cores())
    # Whole files share out better than one file's arithmetic; but learning depends on their order.
    workers = 1 if learn else min(threads, len(audio))
    recognizer = Recognizer(
        grammar,
        model=model,
        threads=threads // workers,
        profile=profile,
        engine=engine,
        array=array,
        effort=effort,
    )

    gc.freeze()  # or every full collection would walk all that has been imported

    def one(name: str) -> Result:
        source = sys.stdin.buffer if name == "-" else name
        result = recognizer.recognize(source, threshold=threshold, learn=learn, **selection)
        return replace(result, file=name)

    def all_results() -> Iterator[Result]:
        if workers == 1:
            yield from map(one, audio)
            return
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(workers) as pool:
            yield from pool.map(one, audio)

    failed = False
    if as_json:
        for result in all_results():
            click.echo(json.dumps(result.to_dict()))
            failed |= result.status == "error"
    else:
        from sayagain.cli.table import print_results, with_progress

        results = list(with_progress(all_results(), "Recognising", len(audio)))
        print_results(results)
        failed = any(result.status == "error" for result in results)
    sys.exit(int(failed))
