"""Results for people to read."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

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
_T = TypeVar("_T")


def with_progress(items: Iterable[_T], title: str, total: int | None = None) -> Iterable[_T]:
    console = Console(stderr=True)
    hidden = total == 1 or not console.is_terminal
    return track(items, title, total, console=console, transient=True, disable=hidden)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def show(lines: str, style: str = "") -> None:
    Console(soft_wrap=True).print(
        *(plain_text(line, style) for line in lines.split("\n")), sep="\n"
    )


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*(plain_text(str(cell)) for cell in row))
    _console().print(table)


def _console() -> Console:
    console = Console()
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    return console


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
            *[plain_text(result.file or "")] * named,
            plain_text(result.status, _COLOURS.get(result.status, "yellow")),
            f"{result.confidence:.2f}" if result.alternatives else "",
            Text("\n").join(_command(result)),
        )
    console = _console()
    console.print(table)
    if len(results) > 1:
        counts = Counter(result.status for result in results).most_common()
        console.print("\n" + ", ".join(f"{n} {status}" for status, n in counts), highlight=False)


def result_line(result: Result) -> Text:
    """For an utterance in a stream."""
    minutes, seconds = divmod(round(result.start or 0, 1), 60)
    return Text("  ").join(
        [
            plain_text(f"{minutes:3.0f}:{seconds:04.1f}", "dim"),
            *([plain_text(f"channel {result.channel}")] if result.channel else []),
            plain_text(f"{result.status:9}", _COLOURS.get(result.status, "yellow")),
            plain_text(f"{result.confidence:.2f}" if result.alternatives else "    "),
            *_command(result),
        ]
    )


def _command(result: Result) -> list[Text]:
    if result.accepted:
        slots = (f"{k}={json.dumps(v, ensure_ascii=False)}" for k, v in result.slots.items())
        lines = [
            plain_text(result.text),
            plain_text(" ".join([result.intent or "", *slots]), "bold"),
        ]
        if result.next_state:
            lines.append(plain_text(f"next state: {result.next_state}", "dim"))
    else:
        lines = [plain_text(result.detail or "")]
        nearest = result.alternatives[: 2 if result.reason == "too_close" else 1]
        lines += [plain_text(f"nearest: {other.text}", "dim") for other in nearest]
    return lines


def plain_text(text: str, style: str = "") -> Text:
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
    intents = counted(len(report.intents), "intent")
    console.print(
        plain_text(f"No faults; {intents}, {size} sentence{'s' * (count != 1)}.", "green")
    )
    for heading, lines in sections.items():
        if lines:
            console.print(plain_text(""), plain_text(f"{heading}:", "bold"), sep="\n")
            console.print(*(plain_text(f"  {line}") for line in lines), sep="\n")
