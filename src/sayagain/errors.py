"""The one family of errors that sayagain raises. Every message says how to fix the fault."""


class SayAgainError(Exception):
    """Base of every error caused by a user's input or machine."""


class AudioError(SayAgainError, ValueError):
    """Audio that cannot be read or used. `code` is the stable name of the cause."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class GrammarError(SayAgainError, ValueError):
    """A faulty grammar. The message starts with `file:line:` where the place is known."""


class ModelError(SayAgainError, RuntimeError):
    """A network that cannot be fetched, converted or used with the grammar."""


class OptionError(SayAgainError, ValueError):
    """An argument outside its allowed values."""


class ProfileError(SayAgainError, ValueError):
    """A profile or a manifest that cannot be read, written or used."""


class ProfileWarning(UserWarning):
    """An engine that knows only enrolled words was given commands that have no takes."""


class LabError(SayAgainError, ValueError):
    """A corpus or a run that cannot be read, written or used."""


class DialogError(SayAgainError, ValueError):
    """A faulty dialog, or one that cannot be carried as it was asked to be."""


class NotFoundError(SayAgainError, LookupError):
    """The server has nothing of that name."""


class BusyError(SayAgainError, RuntimeError):
    """The server has no room just now."""


class ActionError(SayAgainError, ValueError):
    """A faulty actions file, or an action or a talk switch that cannot be used."""
