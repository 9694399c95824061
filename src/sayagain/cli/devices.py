"""`sayagain devices`."""

import json

import click


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each device.")
def devices(as_json: bool) -> None:
    """List the microphones and loudspeakers. --device takes a number, or part of a name."""
    from sayagain.audio.devices import devices as all_devices
    from sayagain.cli.table import print_table, show

    found = all_devices()
    if as_json:
        for device in found:
            click.echo(json.dumps(device._asdict()))
    elif found:
        rows = [(*device[:-1], "default microphone" * device.default) for device in found]
        print_table(("Number", "Name", "Inputs", "Outputs", "Hertz", ""), rows)
    else:
        show("There are no sound devices.")
