"""`sayagain papers`."""

import json
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

PAPERS = ("coler", "power", "lennig", "obuchi")


@click.command()
@click.argument("corpus", type=Path)
@click.argument("names", metavar="[PAPER]...", nargs=-1, type=click.Choice(PAPERS, False))
@click.option("--noise", default="pink", metavar="NAME_OR_FILE", show_default=True)
@click.option(
    "--tests", type=click.IntRange(1), default=1000, show_default=True, help="In each experiment."
)
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def papers(
    corpus: Path, names: tuple[str, ...], noise: str, tests: int, seed: int, as_json: bool
) -> None:
    """Repeat the experiments of Coler, Power, Lennig and Obuchi on a CORPUS of single words.

    It needs speakers with at least six takes of each word; Coler's last two algorithms need 26.
    """
    from sayagain.cli.lab_tables import print_paper
    from sayagain.cli.table import with_progress
    from sayagain.extras import extra
    from sayagain.lab.conditions import load_noise
    from sayagain.lab.corpus import read_corpus
    from sayagain.lab.papers.material import Material
    from sayagain.lab.workers import mapper
    from sayagain.machine import cores

    names = names or PAPERS
    load_noise(noise)
    if "obuchi" in names:
        extra("pyroomacoustics", "arrays")
    material = Material.of(read_corpus(corpus), noise, tests, seed)
    with mapper(min(cores(), len(names))) as shared:
        done = shared(_run, ((name, material) for name in reversed(names)))
        found = dict(zip(names, list(with_progress(done, "Papers", len(names)))[::-1], strict=True))
    if as_json:
        click.echo(json.dumps({**found, "left_out": material.unreadable}))
    else:
        for name, rows in found.items():
            print_paper(name, rows)
    for line in material.unreadable:
        click.echo(f"Left out {ascii(line)[1:-1]}", err=True)
    sys.exit(int(bool(material.unreadable)))


def _run(job: tuple[str, Any]) -> list[dict[str, Any]]:
    name, material = job
    experiment = getattr(import_module(f"sayagain.lab.papers.{name}"), name)
    return [row._asdict() for row in experiment(material)]
