"""Runs the W3C's SRGS 1.0 test grammars. A test passes, is refused with a reason, or fails.

    python -m benchmarks.conformance FOLDER

Each input must be accepted, by the rule that the test names, or rejected, as the test says. The
shape of the parse below that rule is not compared.
"""

import html
import re
import sys
from collections import Counter
from pathlib import Path

import sayagain

_CASE = re.compile(r"""["'](in|out)\.(\d+)["']\s*(?:is|content=)\s*(?:"([^"]*)"|'([^']*)')""")


def cases(path):
    data = path.read_bytes()
    declared = re.match(rb".{0,40}(?i:iso-8859-1)", data)
    wide = data[:2] in (b"\xff\xfe", b"\xfe\xff")
    text = data.decode("utf-16" if wide else "latin-1" if declared else "utf-8", "replace")
    found = {(side, n): html.unescape(a or b) for side, n, a, b in _CASE.findall(text)}
    return [(said, found["out", n]) for (side, n), said in found.items() if side == "in"]


def outcome(path):
    """("passed", "refused" or "failed", and why)."""
    try:
        grammar = sayagain.load_grammar(path)
    except sayagain.GrammarError as error:
        faulty = all(expected == "REJECT" for _, expected in cases(path))
        return "passed" if faulty else "refused", str(error)
    for said, expected in cases(path):
        rule = re.match(r"\$([^\[]+)", expected)
        state = rule[1] if rule and rule[1] in grammar.states else None
        result = sayagain.parse(grammar, said, state=state)
        if {other.intent for other in result.alternatives} != ({rule[1]} if rule else set()):
            return "failed", f"{path.name}: '{said}' should give {expected}"
    return "passed", ""


def outcomes(folder):
    return [outcome(path) for path in sorted(Path(folder).glob("*.gr*")) if cases(path)]


if __name__ == "__main__":
    found = outcomes(sys.argv[1])
    print(*(f"{kind}: {why}" for kind, why in sorted(found) if kind != "passed"), sep="\n")
    print(dict(Counter(kind for kind, _ in found)))
