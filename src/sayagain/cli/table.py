"""Results for people to read."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.progress import track
from rich.table import Table
from rich.text import Text

from sayagain.result import Result

if TYPE_CHECKING:
    from sayagain.grammar.check import Report

_COLOURS = {"accepted": "green", "error": "red"}
_PIPED_WIDTH = 1000  # so that a line in a file or a pipe is not wrapped


def with_progress(results: Iterable[Result], total: int) -> Iterable[Result]:
    console = Console(stderr=True)
    hidden = total < 2 or not console.is_terminal
    return track(results, "Recognising", total, console=console, transient=True, disable=hidden)


def print_results(results: Sequence[Result]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    named = any(result.file for result in results)
    if named:
        table.add_column("File", overflow="fold")
    table.add_column("Status", no_wrap=True)
    table.add_column("Confidence", justify="right", no_wrap=True)
    table.add_column("Command", overflow="fold")
    for result in results:
        table.add_row(
            *[_text(result.file or "")] * named,
            _text(result.status, _COLOURS.get(result.status, "yellow")),
            f"{result.confidence:.2f}" if result.alternatives else "",
            _command(result),
        )
    console = Console()
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    console.print(table)
    if len(results) > 1:
        counts = Counter(result.status for result in results).most_common()
        console.print("\n" + ", ".join(f"{n} {status}" for status, n in counts), highlight=False)


def _command(result: Result) -> Text:
    if result.accepted:
        slots = (f"{k}={json.dumps(v, ensure_ascii=False)}" for k, v in result.slots.items())
        lines = [_text(result.text), _text(" ".join([result.intent or "", *slots]), "bold")]
        if result.next_state:
            lines.append(_text(f"next state: {result.next_state}", "dim"))
    else:
        lines = [_text(result.detail or "")]
        nearest = result.alternatives[: 2 if result.reason == "too_close" else 1]
        lines += [_text(f"nearest: {other.text}", "dim") for other in nearest]
    return Text("\n").join(lines)


def _text(text: str, style: str = "") -> Text:
    """Users' text as it is: neither markup nor terminal codes."""
    return Text("".join(c if c.isprintable() else ascii(c)[1:-1] for c in text), style)


def print_report(report: "Report") -> None:
    count = report.sentences
    size = "no limit to its" if count is None else f"{count:,}" if count < 1e15 else f"{count:.1e}"
    sections = {
        "For example": report.samples,
        "Lists that are empty until filled at run time": report.empty_lists,
        "States that no command leads to": report.unreachable_states,
        "States in which nothing can be said": report.dead_end_states,
        "Sentences with two meanings": [f"{t}: {' or '.join(m)}" for t, m in report.two_meanings],
        "Sentences that sound alike": [f"{one} / {other}" for one, other in report.sound_alike],
    }
    console = Console(soft_wrap=True)
    intents = f"{len(report.intents)} intent{'s' * (len(report.intents) != 1)}"
    console.print(_text(f"No faults; {intents}, {size} sentence{'s' * (count != 1)}.", "green"))
    for heading, lines in sections.items():
        if lines:
            console.print(_text(""), _text(f"{heading}:", "bold"), sep="\n")
            console.print(*(_text(f"  {line}") for line in lines), sep="\n")
