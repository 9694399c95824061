"""`sayagain record` at the microphone: a prompt, a beep, and whatever follows."""

from collections.abc import Iterator

from rich.console import Console

from sayagain.actions.sounds import SOUND_S, sound
from sayagain.audio.devices import Microphone
from sayagain.cli.meter import Meter
from sayagain.cli.table import plain_text
from sayagain.errors import AudioError
from sayagain.lab.collection import Collection
from sayagain.signal.detectors import BLOCKS_PER_S, DEFAULT_ENDPOINTS, make_detector
from sayagain.signal.tape import Tape

_READING_S = 1.0, 0.04  # before the beep, and for each letter of the prompt
_PAUSE_S, _PATIENCE_S, _LONGEST_S = 1.2, 8.0, 20.0
_SILENCES = 4  # in a row, after which nobody is taken to be there


def collect(collection: Collection, device: str | None, channels: int) -> None:
    console = Console(stderr=True, soft_wrap=True)
    try:
        with Microphone(device, channels) as microphone, Meter(console) as meter:
            hint = f"Listening to {microphone.name}. Speak after the beep. Ctrl-C stops for now."
            console.print(plain_text(hint, "dim"))
            tape = Tape(make_detector(DEFAULT_ENDPOINTS), microphone.sample_rate)

            def blocks() -> Iterator[bool]:
                for chunk in microphone:
                    meter.hear(chunk.samples)
                    if chunk.lost_s:
                        console.print("Some sound was lost.", style="yellow")
                    yield from tape.push(chunk.samples.T)

            heard, silences = blocks(), 0
            while collection.waiting and silences < _SILENCES:
                silences = 0 if _ask(collection, tape, heard, console) else silences + 1
    except KeyboardInterrupt:
        pass
    if collection.waiting:
        console.print("Stopped. The same command carries on from here.")


def _ask(collection: Collection, tape: Tape, heard: Iterator[bool], console: Console) -> bool:
    """Returns whether anyone spoke. One who starts before the beep is still recorded whole."""
    text, number = collection.waiting[0][0], collection.total - len(collection.waiting) + 1
    console.print(f"{number}/{collection.total}  Say:", plain_text(text, "bold"), highlight=False)
    tape.wipe()
    first = tape.held = tape.now
    beep = first + round((_READING_S[0] + _READING_S[1] * len(text)) * BLOCKS_PER_S)
    for _ in heard:
        if tape.now == beep and not tape.open:
            try:
                sound(True)
            except AudioError:
                console.print("\aNow")
        if tape.open and (tape.quiet_s >= _PAUSE_S or tape.length_s > _LONGEST_S):
            break
        if not tape.open and tape.now - beep > _PATIENCE_S * BLOCKS_PER_S:
            break
    speech = None
    if tape.open:
        speech = (
            (tape.pulses[0].start - first) / BLOCKS_PER_S,
            (tape.pulses[-1].stop - first) / BLOCKS_PER_S,
        )
    trial = collection.add(
        tape.between(first, tape.now), speech, (beep - first) / BLOCKS_PER_S + SOUND_S
    )
    if not speech or trial.outcome.startswith("false"):
        why = f"Heard as '{trial.heard}'." if trial.accepted else trial.detail
        console.print(plain_text(f"{why} The recording is kept.", "yellow"))
    return speech is not None
