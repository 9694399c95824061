"""`sayagain examples`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default="examples")
def examples(folder: Path) -> None:
    """Copy the example grammars, dialogs and recordings into FOLDER (default: examples).

    Files that are already there are left as they are.
    """
    home = Path(__file__).parents[1] / "examples"
    for source in sorted(path for path in home.rglob("*.*") if path.suffix != ".pyc"):
        target = folder / source.relative_to(home)
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            if not target.exists():
                target.write_bytes(source.read_bytes())
        except OSError as error:
            raise click.FileError(str(target), error.strerror) from error
        click.echo(target)
