"""Templates in which users' words stay text."""

from collections.abc import Callable
from typing import Any

import jinja2


def templates(package: str, folder: str, **filters: Callable[[Any], str]) -> jinja2.Environment:
    made = jinja2.Environment(
        loader=jinja2.PackageLoader(package, folder),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters |= {"count": "{:,}".format, **filters}
    return made
