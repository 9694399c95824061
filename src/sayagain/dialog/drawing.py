"""A dialog as SVG: its steps in a column, with jumps ahead on the right and back on the left."""

from collections.abc import Iterator
from html import escape

from sayagain.dialog.dialog import Dialog
from sayagain.dialog.requests import transcript
from sayagain.dialog.steps import Step

_WIDTH, _HEIGHT, _GAP, _LANE, _LABEL = 400, 56, 34, 16, 130
_LETTERS = 58
_STYLE = """
text{font:12px system-ui,sans-serif;fill:#1b2330} .name{font-weight:600;font-size:13px}
.soft{fill:#596577} rect{fill:#fff;stroke:#9faabb} .end rect{fill:#e8ebf0}
.ask rect,.record rect{fill:#e3eefc;stroke:#1f66c1}
path{fill:none;stroke:#596577} .failure{stroke:#c22f4d;stroke-dasharray:4 3}
"""


def drawing(dialog: Dialog) -> str:
    rows = {name: row for row, name in enumerate(dialog.steps)}
    lanes: dict[bool, list[list[tuple[int, int]]]] = {True: [], False: []}
    shapes = []
    for row, step in enumerate(dialog.steps.values()):
        shapes.append(_box(step, row))
        labels: dict[str, list[str]] = {}
        for label, target in step.exits():
            labels.setdefault(target, []).append(
                "otherwise" if label == "*" and len(step.next) > 1 else label
            )
        jumps = 0
        for target, own in labels.items():
            text = _short(", ".join(label for label in own if label != "*"), 18)
            style = ' class="failure"' * (own == ["failure"])
            if rows[target] == row + 1:
                x, y = _WIDTH // 2, _top(row) + _HEIGHT
                route, place = f"M{x} {y}v{_GAP}", f'x="{x + 8}" y="{y + 20}"'
            else:
                ahead, jumps = rows[target] > row, jumps + 1
                lane = _lane(lanes[ahead], *sorted([row, rows[target]]))
                y = _top(row) + _HEIGHT - 2 - 13 * ((jumps - 1) % 3)
                edge, sign = (_WIDTH, 1) if ahead else (0, -1)
                far = edge + sign * (_LABEL + _LANE * lane)
                route = f"M{edge} {y}H{far}V{_top(rows[target]) + 8}H{edge}"
                place = (
                    f'x="{edge + 5 * sign}" y="{y - 3}" text-anchor="{"start" if ahead else "end"}"'
                )
            shapes.append(
                f'<path{style} d="{route}" marker-end="url(#tip)"/>'
                f'<text class="soft" {place}>{text}</text>'
            )
    left, right = (
        bool(own) * _LABEL + _LANE * len(own) + 16 for own in (lanes[False], lanes[True])
    )
    width, height = left + _WIDTH + right, _top(len(rows))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="{-left} 0 {width} {height}" style="background:#fff">'
        f"<title>{escape(dialog.path.name)}</title><style>{_STYLE}</style>"
        '<marker id="tip" markerWidth="9" markerHeight="8" refX="8" refY="4" orient="auto">'
        '<path d="M1 1L8 4L1 7"/></marker>\n' + "\n".join(shapes) + "</svg>\n"
    )


def _box(step: Step, row: int) -> str:
    y, kind = _top(row), step.kind if step.next else f"{step.kind} end"
    detail = transcript(step.prompt) or step.argument or ", ".join(step.values)
    return (
        f'<g class="{kind}" data-step="{escape(step.name)}"><title>{_short(detail, 1000)}</title>'
        f'<rect y="{y}" width="{_WIDTH}" height="{_HEIGHT}" rx="8"/>'
        f'<text class="name" x="12" y="{y + 22}">{_short(step.name, 24)}</text>'
        f'<text class="soft" x="{_WIDTH - 12}" y="{y + 22}" text-anchor="end">'
        f"{' '.join(_facts(step))}</text>"
        f'<text x="12" y="{y + 42}">{_short(detail, _LETTERS)}</text></g>'
    )


def _facts(step: Step) -> Iterator[str]:
    yield step.kind.replace("_", " ")
    if step.kind == "ask" and step.asking:
        yield step.asking.question.kind.replace("_", " or ")
    if step.to != "caller":
        yield f"({step.to})"


def _lane(lanes: list[list[tuple[int, int]]], first: int, last: int) -> int:
    """The innermost that is free between two rows."""
    free = (i for i, own in enumerate(lanes) if all(b < first or a > last for a, b in own))
    if (number := next(free, len(lanes))) == len(lanes):
        lanes.append([])
    lanes[number].append((first, last))
    return number


def _top(row: int) -> int:
    return 16 + row * (_HEIGHT + _GAP)


def _short(text: str, most: int) -> str:
    text = "".join(filter(str.isprintable, text))
    return escape(text if len(text) <= most else text[: most - 1] + "…")
