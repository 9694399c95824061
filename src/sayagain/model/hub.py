"""Fetches a checkpoint from the Hugging Face hub, through the hub's own cache."""

from pathlib import Path

from huggingface_hub import errors, model_info, snapshot_download

from sayagain.errors import ModelError
from sayagain.model.checkpoint import FILES

_ANSWER_S = 10.0


def reach(name: str) -> None:
    """Raises soon if the hub does not answer. A download would wait for minutes, or for ever."""
    model_info(name, revision="main", timeout=_ANSWER_S)


def fetch(name: str) -> Path:
    """The checkpoint's folder, which is named after its revision."""
    try:
        folder = Path(snapshot_download(name, allow_patterns=list(FILES), local_files_only=True))
        if all((folder / file).exists() for file in FILES):
            return folder
    except (OSError, ValueError):
        pass  # not fetched yet; a real fault shows again below
    try:
        reach(name)
        return Path(snapshot_download(name, allow_patterns=list(FILES)))
    except errors.GatedRepoError as error:
        raise ModelError(f"{name} is gated; accept its terms, and set HF_TOKEN") from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise ModelError(
            f"there is no model or folder named '{name}'; try tiny.en, base.en, small.en, "
            "tiny, base or small"
        ) from error
    except Exception as error:  # the hub's HTTP library raises its own kinds
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise ModelError(
            f"cannot fetch {name} ({cause}). Check the name. The first use of a model needs the "
            "internet; without it, give --model a folder that holds the model"
        ) from error
