"""Profiles for people to read."""

from typing import TYPE_CHECKING

from sayagain.cli.table import counted, print_table, show
from sayagain.profiles.takes import Takes

if TYPE_CHECKING:
    from sayagain.enrolment import Enrolment
    from sayagain.review import SelfTest


def print_words(takes: Takes) -> None:
    rows = [
        (own[0].text, sum(not take.learnt for take in own), sum(take.learnt for take in own))
        for own in takes.by_label.values()
    ]
    print_table(("Word", "Enrolled", "Learnt in use"), rows)
    show(f"\n{_size(takes)}")


def print_takes(takes: Takes) -> None:
    rows = [(t.id, t.text, f"{t.duration_s:.2f}", t.origin, t.added[:10], t.source) for t in takes]
    print_table(("Id", "Word", "Seconds", "Origin", "Added", "File"), rows)


def print_enrolment(enrolment: "Enrolment") -> None:
    for remark in enrolment.skipped:
        show(f"Skipped {remark.message}", "yellow")
    for remark in enrolment.warnings:
        show(f"Warning: {remark.message}", "yellow")
    added = counted(len(enrolment.added), "take")
    show(f"Added {added}. {enrolment.profile.path.name} has {_size(enrolment.profile.takes)}.")


def print_test(test: "SelfTest") -> None:
    figures = test.to_dict()
    if misses := figures["misses"]:
        rows = [
            (
                m["take"],
                m["text"],
                m["heard"],
                f"{m['confidence']:.2f}",
                "yes" * m["accepted"] or "no",
            )
            for m in misses
        ]
        print_table(("Take", "Word", "Heard as", "Confidence", "Accepted"), rows)
        show("")
    takes, first, right = figures["takes"], figures["first_choice"], figures["right"]
    tested = counted(takes, "take")
    show(f"Of {tested}, the first choice was right for {first} ({first / takes:.1%}),")
    show(f"and {right} ({right / takes:.1%}) were also accepted.")
    if test.untested:
        show(f"Not tested, having only one take: {', '.join(test.untested)}", "yellow")


def _size(takes: Takes) -> str:
    return f"{counted(len(takes), 'take')} of {counted(len(takes.labels), 'word')}"
