"""Fly a simulated aircraft by voice: "heading two seven zero", "climb to five thousand", "gear up".

python autopilot.py            listens to the microphone
python autopilot.py FILE       flies a recording
"""

import sys
from dataclasses import dataclass, replace
from pathlib import Path

import sayagain

TURN, CLIMB, THRUST = 3.0, 30.0, 2.0  # degrees, feet and knots in a second
GEAR_KNOTS = 200


@dataclass(frozen=True)
class Flight:
    heading: float = 90
    altitude: float = 3000
    speed: float = 180
    gear: str = "up"

    def __str__(self) -> str:
        return f"{self.heading:03.0f}° {self.altitude:,.0f} ft {self.speed:.0f} kt gear {self.gear}"

    def toward(self, target: "Flight", seconds: float) -> "Flight":
        def step(gap: float, rate: float) -> float:
            return max(-rate * seconds, min(gap, rate * seconds))

        return Flight(
            (self.heading + step((target.heading - self.heading + 180) % 360 - 180, TURN)) % 360,
            self.altitude + step(target.altitude - self.altitude, CLIMB),
            self.speed + step(target.speed - self.speed, THRUST),
            target.gear,
        )


def obey(result: sayagain.Result, now: Flight, target: Flight) -> tuple[Flight, str]:
    """The new target, and the read-back."""
    if not result.accepted:
        return target, "Say again?"
    if result.intent == "GoAround":
        return replace(target, altitude=round(now.altitude, -2) + 2000, gear="up"), "Going around"
    if result.slots.get("gear") == "down" and now.speed > GEAR_KNOTS:
        return target, f"Unable: the gear's limit is {GEAR_KNOTS} knots"
    return replace(target, **result.slots), result.text.capitalize()


def main() -> None:
    listener = sayagain.Listener(Path(__file__).with_name("autopilot.yaml"), partials=False)
    now = target = Flight()
    source = sayagain.file_chunks(sys.argv[1]) if sys.argv[1:] else sayagain.Microphone()

    def answer(events: list[sayagain.Event]) -> None:
        nonlocal target
        for result in (event for event in events if isinstance(event, sayagain.Result)):
            target, words = obey(result, now, target)
            print(f"\r{words:40} target {target}")

    for chunk in source:
        answer(listener.feed(chunk))
        now = now.toward(target, len(chunk.samples) / chunk.rate_hz)
        print(f"\r{now}  ", end="", flush=True)
    answer(listener.finish())
    print(f"\r{now}  ")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        print()
    except sayagain.SayAgainError as error:
        sys.exit(str(error))
