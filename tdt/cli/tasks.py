"""`tdt new-events`, `tdt link` and `tdt track`."""

from typing import Any

import click

import tdt
from tdt.cli.options import cost_options, link_options, run_options, tracking_options

index_option = click.option(
    "--index", metavar="FILE", help="NIST's index or control file, which lists the trials."
)
key_option = click.option("--key", "key_file", metavar="FILE", help="NIST's key to a link index.")


@click.command("new-events")
@run_options
@index_option
@cost_options
def new_events(**options: Any) -> None:
    """Find the first story of each event."""
    click.echo(tdt.new_events(**options))


@click.command()
@run_options
@link_options
@index_option
@key_option
@cost_options
def link(**options: Any) -> None:
    """Decide whether pairs of stories are on one topic."""
    click.echo(tdt.link(**options))


@click.command()
@run_options
@tracking_options
@index_option
@cost_options
def track(**options: Any) -> None:
    """Follow topics from a few stories of each."""
    click.echo(tdt.track(**options))
