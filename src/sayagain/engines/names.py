"""The engines' names. This imports no engine, so the command line can list them at once."""

from sayagain.errors import OptionError

DEFAULT_ENGINE = "whisper"
ENGINES = (
    DEFAULT_ENGINE,
    *("ames", "ames:fixed", "ames:vcs"),
    "tes",
    "templates",
    *("hmm", "hmm:cmn", "hmm:mvn", "hmm:heq", "hmm:dcn"),
)


def engines_in(names: str) -> list[str]:
    """From names with commas between. `hmm:all` is the four normalisations."""
    listed = names.lower().replace("hmm:all", ",".join(ENGINES[-4:])).split(",")
    found = list(dict.fromkeys(name.strip() for name in listed))
    for name in set(found).difference(ENGINES):
        raise OptionError(f"there is no engine '{name}'; choose from {', '.join(ENGINES)}")
    return found
