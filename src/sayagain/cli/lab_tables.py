"""The lab's figures for people to read."""

from collections.abc import Mapping
from typing import Any

from sayagain.cli.table import counted, print_table, show
from sayagain.lab.rates import described, percent

_RATES = {
    "right": "Right",
    "first_choice": "First choice",
    "wrong": "Wrong command",
    "rejected": "Rejected",
    "imposters_accepted": "Imposters accepted",
}
_NAMED = 10  # unreadable clips


def print_evaluation(summary: Mapping[str, Any]) -> None:
    clips = summary["clips"]
    kinds = [counted(clips[f"{kind}s"], kind) for kind in ("command", "equivalent", "imposter")]
    why = f" ({clips['unlabelled']:,} with no label, {clips['outside']:,} outside the grammar)"
    show(f"{counted(clips['total'], 'clip')}: {', '.join(kinds)}{why * bool(clips['imposters'])}\n")
    rows = [(title, described(summary[name])) for name, title in _RATES.items()]
    if worst := summary["worst_speaker"]:
        rows.append(("Worst speaker", f"{worst['name']}: {described(worst['right'])}"))
    rows.append(("Transaction overhead", percent(summary["ranking"]["overhead"])))
    if latency := summary["latency"]:
        rows.append(("Latency", f"median {latency['median_ms']} ms, 99% {latency['p99_ms']} ms"))
    first, *others = summary["conditions"]
    title = "All conditions" if others else first["name"].capitalize()
    print_table((title, "Share (count; 95% interval)"), rows)
    if others:
        show("")
        print_table(
            ("Condition", *_RATES.values()),
            [(c["name"], *(percent(c[name]["rate"]) for name in _RATES)) for c in (first, *others)],
        )
    show("".join(f"\n- {line}" for line in summary["conclusions"]))
    for warning in summary["warnings"]:
        show(f"Warning: {warning}", "yellow")
    for clip in summary["unreadable"][:_NAMED]:
        show(f"  {clip['file']}: {clip['detail']}", "red")
    if clips["unreadable"] > _NAMED:
        show(f"  and {clips['unreadable'] - _NAMED:,} more, which --csv lists", "red")


def print_comparison(comparison: Mapping[str, Any], first: str, second: str) -> None:
    conditions, names = (
        comparison["conditions"],
        {"first": first, "second": second, None: "neither"},
    )
    parts = [{"name": "All", **comparison}] * (len(conditions) > 1) + conditions
    for key, title in (("right", "Right"), ("false_acceptance", "False acceptances")):
        rows = [
            (
                part["name"],
                *(percent(part[key][run]["rate"]) for run in ("first", "second")),
                f"{part[key]['only_first']:,} / {part[key]['only_second']:,}",
                f"{part[key]['p']:.2g}",
                names[part[key]["better"]],
            )
            for part in parts
        ]
        print_table((title, first, second, "Only in each", "p", "Better"), rows)
        show("")
    show("p is from McNemar's exact test. A run is called better if p is under 0.05.", "dim")


def print_paper(name: str, rows: list[dict[str, Any]]) -> None:
    def figure(row: Mapping[str, Any], whose: str) -> str:
        return f"{row[whose]:.1f}" if row["unit"] and row[whose] else percent(row[whose])

    print_table(
        (name.capitalize(), "", "Here", "In the paper", "Trials"),
        [
            (
                r["experiment"],
                r["name"],
                figure(r, "ours"),
                figure(r, "theirs"),
                r["trials"] or "too few takes",
            )
            for r in rows
        ],
    )
    show("")
