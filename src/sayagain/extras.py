"""Imports what only an extra installs."""

import importlib
from types import ModuleType

from sayagain.errors import OptionError, SayAgainError


def extra(module: str, name: str, kind: type[SayAgainError] = OptionError) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        advice = f'add the [{name}] extra: pip install "sayagain[{name}]"'
        raise kind(f"this needs {error.name}; {advice}") from error
    except ImportError as error:
        raise kind(f"cannot use {module}: {str(error).splitlines()[0]}") from error
