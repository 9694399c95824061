"""Finds what would trap a caller."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from sayagain.dialog.steps import PLACE, Step, fits
from sayagain.grammar.nodes import suggest

Steps = Mapping[str, Step]


def faults_in(steps: Steps) -> Iterator[str]:
    """A dialog that has any is refused."""
    first = next(iter(steps))
    ending = [name for name, step in steps.items() if not step.next]
    can_end = _reach(ending, _before(steps).__getitem__)
    with_callee = _reach(
        (s.name for s in steps.values() if s.kind == "call"), lambda n: steps[n].next.values()
    )
    known = _slots(steps)
    recorded = {
        step.asking.slot for step in steps.values() if step.kind == "record" and step.asking
    }
    for name in reached(steps, first):
        step = steps[name]
        where = f"{step.origin}: the step '{name}'"
        if name not in can_end:
            yield f"{where} is in a loop with no way out"
        if (step.to != "caller" or step.kind == "bridge") and name not in with_callee:
            yield f"{where} needs a second party, and no 'call' leads to it"
        if step.next and "*" not in step.next:
            values = step.asking.question.values if step.asking else ()
            missed = [v for v in values if not any(fits(pattern, v) for pattern in step.next)]
            if missed or not values:
                which = f"'{missed[0]}'" if missed else "any other value"
                yield f"{where} is a dead end for {which}; add it to 'next', or add \"*\""
        for pattern in step.next if step.asking and (own := step.asking.question.values) else ():
            if not any(fits(pattern, value) for value in own):
                yield f"{where} can never give '{pattern}'{suggest(pattern, own)}"
        used = {slot for text in step.texts() for slot in PLACE.findall(text)}
        used |= {step.argument} if step.kind == "branch" else set()
        for slot in sorted(used - known) if known is not None else ():
            yield f"{where} uses the slot '{slot}', which nothing fills{suggest(slot, known or ())}"
        for part in step.prompt:
            if part.kind == "recording" and part.text not in recorded:
                hint = suggest(part.text, recorded)
                yield f"{where} plays '{part.text}', which no step records{hint}"


def unreachable(steps: Steps) -> list[str]:
    found = reached(steps, next(iter(steps)))
    return [name for name in steps if name not in found]


def reached(steps: Steps, first: str) -> list[str]:
    found = _reach([first], lambda name: (target for _, target in steps[name].exits()))
    return [name for name in steps if name in found]


def _reach(starts: Iterable[str], onward: Callable[[str], Iterable[str]]) -> set[str]:
    waiting = list(starts)
    found = set(waiting)
    while waiting:
        new = set(onward(waiting.pop())) - found
        found |= new
        waiting += new
    return found


def _before(steps: Steps) -> dict[str, list[str]]:
    before: dict[str, list[str]] = {name: [] for name in steps}
    for name, step in steps.items():
        for _, target in step.exits():
            before[target].append(name)
    return before


def _slots(steps: Steps) -> set[str] | None:
    """None if a function or a grammar may fill any."""
    known = {"caller", "called"}
    for step in steps.values():
        if step.kind == "do" or (step.asking and step.asking.question.kind == "grammar"):
            return None
        known |= {*step.values, *([step.asking.slot] if step.kind == "ask" and step.asking else ())}
    return known
