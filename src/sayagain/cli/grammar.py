"""`sayagain check`, `parse` and `schema`: working on a grammar, with no audio and no network."""

import json
from pathlib import Path
from typing import Any

import click

from sayagain.cli.options import selection_options


@click.command()
@click.argument("grammar")
@click.option("--samples", default=10, type=click.IntRange(0, 100_000), help="Sentences to show.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@selection_options
def check(grammar: str, samples: int, as_json: bool, **selection: Any) -> None:
    """Look a GRAMMAR over: its size, samples, unreachable states, and sentences that clash.

    The exit status is 1 if the grammar has a fault, and 0 if it has at most warnings.
    """
    from sayagain.cli.table import print_report
    from sayagain.grammar import load_grammar
    from sayagain.grammar.active import Selection
    from sayagain.grammar.check import check as check_grammar

    report = check_grammar(load_grammar(grammar), Selection.of(**selection), samples)
    if as_json:
        click.echo(json.dumps(vars(report)))
    else:
        print_report(report)


@click.command()
@click.argument("grammar")
@click.argument("text", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@selection_options
def parse(grammar: str, text: tuple[str, ...], as_json: bool, **selection: Any) -> None:
    """Show what a GRAMMAR makes of typed TEXT."""
    from sayagain.parsing import parse as parse_text

    result = parse_text(grammar, " ".join(text), **selection)
    if as_json:
        click.echo(json.dumps(result.to_dict()))
    else:
        from sayagain.cli.table import print_results

        print_results([result])


@click.command()
def schema() -> None:
    """Print the JSON Schema of the native grammar format, for editors."""
    click.echo((Path(__file__).parents[1] / "grammar" / "schema.json").read_text("utf-8"), nl=False)
