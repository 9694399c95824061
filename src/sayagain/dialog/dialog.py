"""A dialog, loaded and looked over."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sayagain.dialog.check import faults_in
from sayagain.dialog.reader import DEFAULTS, Reader
from sayagain.dialog.steps import PLACE, Prompt, Step, fits
from sayagain.errors import DialogError, GrammarError
from sayagain.grammar.nodes import Node, read_yaml, suggest

if TYPE_CHECKING:
    from sayagain.dialog.conversation import Conversation

Function = Callable[[dict[str, Any]], Mapping[str, Any] | None]
"""It is given a copy of the slots, and may return more."""

_TOP = ("steps", "language", "voice", "recordings", "words", "operator", "may_call")
_ADAPTING = ("profile", "learn")
_ADDRESS = re.compile(r"\+?[0-9]{1,20}|sip:[\w.+-]{1,64}@[\w.-]{1,253}(:[0-9]{1,5})?", re.ASCII)


class Dialog:
    """Calls may share it.

    Args:
        path: Its YAML file.
        functions: Those that its `do` steps name.

    Raises:
        DialogError: With the file, the line and the fix.
    """

    def __init__(
        self, path: str | os.PathLike[str], functions: Mapping[str, Function] | None = None
    ) -> None:
        self.path, self.functions = Path(path), dict(functions or {})
        try:
            root = read_yaml(self.path, "'steps:'")
            self._read(root.fields("the dialog", (*_TOP, *_ADAPTING, *DEFAULTS), ["steps"]))
        except GrammarError as error:
            raise DialogError(str(error)) from error
        for step in self.steps.values():
            if step.kind in ("call", "transfer"):
                self._check_number(step.argument, step.origin)
        if faults := list(faults_in(self.steps)):
            raise DialogError("\n".join(faults))

    def start(self, *, caller: str = "", called: str = "") -> "Conversation":
        """The two numbers are what `{caller}` and `{called}` stand for."""
        from sayagain.dialog.conversation import Conversation

        return Conversation(self, {"caller": caller, "called": called})

    def needs_functions(self) -> None:
        for step in self.steps.values():
            if step.kind == "do" and step.argument not in self.functions:
                hint = suggest(step.argument, self.functions) or "; give it with --functions FILE"
                raise DialogError(f"{step.origin}: there is no function '{step.argument}'{hint}")

    def may_dial(self, template: str, number: str) -> bool:
        """Only what the owner wrote out, or a plain number that fits `may_call`."""
        if not PLACE.search(template):
            return number == template
        return any(fits(pattern, number) for pattern in self._may_call)

    def every_prompt(self) -> Iterator[Prompt]:
        """That a call could come to."""
        for name in ("operator" if self.operator else "", "no_operator", "cancelled"):
            yield from self.prompts.get(name, ())
        for step in self.steps.values():
            yield step.prompt
            if asking := step.asking:
                unused = {"operator", "no_operator", "cancelled"}
                if asking.confirm == "never" or step.kind == "record":
                    unused |= {"confirm", "next_choice", "refused", "yes_or_no"}
                yield from asking.retries
                yield from (p for n, own in asking.prompts.items() if n not in unused for p in own)

    def _read(self, top: dict[str, Node]) -> None:
        folder = self.path.absolute().parent
        reader = Reader(folder, top)
        self.steps: dict[str, Step] = reader.steps(top["steps"])
        self.prompts, self.yes_no, self.language = reader.prompts, reader.yes_no, reader.language
        self.voice = top["voice"].text("'voice'") if "voice" in top else None
        if self.voice and self.voice.endswith(".onnx"):
            self.voice = str(reader.file(top["voice"]))
        recordings = top["recordings"].fields("'recordings'") if "recordings" in top else {}
        self.recordings = {text: reader.file(node) for text, node in recordings.items()}
        self.profile = folder / top["profile"].text("'profile'") if "profile" in top else None
        self.learn = "learn" in top and top["learn"].flag("'learn'")
        if self.learn and not self.profile:
            raise top["learn"].fault("'learn' needs a 'profile'")
        self._may_call = top["may_call"].texts("'may_call'") if "may_call" in top else ()
        if not all(re.fullmatch(r"\+?[0-9X]{1,20}", pattern) for pattern in self._may_call):
            raise top["may_call"].fault("give digits, with X for any digit, as in 514555XXXX")
        self.operator = top["operator"].text("'operator'").strip() if "operator" in top else None
        if self.operator:
            self._check_number(self.operator, top["operator"].origin, fixed=True)

    def _check_number(self, number: str, origin: str, *, fixed: bool = False) -> None:
        if PLACE.search(number) and not fixed:
            if not self._may_call:
                raise DialogError(
                    f"{origin}: a caller could choose this number; "
                    "list those that are allowed under 'may_call', as in 514555XXXX"
                )
        elif not _ADDRESS.fullmatch(number):
            raise DialogError(f"{origin}: '{number}' is neither digits nor like sip:name@host")
