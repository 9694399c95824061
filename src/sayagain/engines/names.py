"""The engines' names. This imports nothing, so that the command line can list them at once."""

DEFAULT_ENGINE = "whisper"
ENGINES = (
    DEFAULT_ENGINE,
    *("ames", "ames:fixed", "ames:vcs"),
    "tes",
    "templates",
    *("hmm", "hmm:cmn", "hmm:mvn", "hmm:heq", "hmm:dcn"),
)
