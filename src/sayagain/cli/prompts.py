"""`sayagain enroll` at the microphone."""

from rich.console import Console

from sayagain.audio.devices import Microphone
from sayagain.cli.meter import Meter
from sayagain.cli.table import plain_text
from sayagain.enrolment import Enrolment
from sayagain.profiles.intake import LONGEST_S
from sayagain.prompting import Prompter
from sayagain.signal.detectors import DEFAULT_ENDPOINTS, make_detector
from sayagain.signal.tape import Tape

_PAUSE_S = 0.6


def record(prompter: Prompter, device: str | None) -> Enrolment:
    console = Console(stderr=True, soft_wrap=True)
    if prompter.word is None:
        console.print("Every word has its takes already; raise --takes to record more.")
        return prompter.report()
    try:
        with Microphone(device) as microphone, Meter(console) as meter:
            console.print(
                plain_text(f"Listening to {microphone.name}. Ctrl-C stops for now.", "dim")
            )
            tape = Tape(make_detector(DEFAULT_ENDPOINTS), microphone.sample_rate)
            _ask(prompter, console)
            for chunk in microphone:
                meter.hear(chunk.samples)
                if chunk.lost_s and tape.open:
                    tape.wipe()
                    console.print("Some sound was lost. Once more, please.", style="yellow")
                for _ in tape.push(chunk.samples.T):
                    if tape.open and (tape.quiet_s >= _PAUSE_S or tape.length_s > LONGEST_S + 1):
                        if remark := prompter.offer(tape.between(*tape.span(tape.pulses))):
                            console.print(plain_text(f"{remark.message}. Once more.", "yellow"))
                        tape.wipe()
                        if not _ask(prompter, console):
                            return prompter.report()
    except KeyboardInterrupt:
        console.print("Stopped. The same command carries on from here.")
    return prompter.report()


def _ask(prompter: Prompter, console: Console) -> bool:
    done, wanted = prompter.progress
    if word := prompter.word:
        console.print(f"{done + 1}/{wanted}  Say:", plain_text(word, "bold"), highlight=False)
    return word is not None
