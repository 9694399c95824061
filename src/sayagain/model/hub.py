"""Fetches a checkpoint from the Hugging Face hub, through the hub's own cache."""

from pathlib import Path

from huggingface_hub import errors, snapshot_download

from sayagain.errors import ModelError
from sayagain.model.checkpoint import FILES


def fetch(name: str) -> Path:
    """The checkpoint's folder, which is named after its revision."""
    try:
        folder = Path(snapshot_download(name, allow_patterns=list(FILES), local_files_only=True))
        if all((folder / file).exists() for file in FILES):
            return folder
    except (OSError, ValueError):
        pass  # not fetched yet; a real fault shows again below
    try:
        return Path(snapshot_download(name, allow_patterns=list(FILES)))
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
