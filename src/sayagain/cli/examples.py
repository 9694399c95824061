"""`sayagain examples`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default="examples")
def examples(folder: Path) -> None:
    """Copy the example grammars, recording and program into FOLDER (default: examples).

    Files that are already there are left as they are.
    """
    for source in sorted((Path(__file__).parents[1] / "examples").glob("*.*")):
        target = folder / source.name
        try:
            folder.mkdir(parents=True, exist_ok=True)
            if not target.exists():
                target.write_bytes(source.read_bytes())
        except OSError as error:
            raise click.FileError(str(target), error.strerror) from error
        click.echo(target)
