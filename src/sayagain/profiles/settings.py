"""What a profile keeps besides takes: how long its speaker needs."""

from collections.abc import Mapping

from sayagain.errors import OptionError

RANGES_S = {"pause_s": (0.2, 10.0), "longest_s": (1.0, 120.0)}


def checked_settings(settings: Mapping[str, float | None]) -> dict[str, float]:
    """Those that are not None."""
    for name, seconds in settings.items():
        if name not in RANGES_S:
            raise OptionError(f"there is no setting '{name}'; there are {', '.join(RANGES_S)}")
        least, most = RANGES_S[name]
        if seconds is not None and not least <= seconds <= most:
            raise OptionError(
                f"the {name[:-2]} must be from {least:g} to {most:g} s, not {seconds}"
            )
    return {name: seconds for name, seconds in settings.items() if seconds is not None}
