"""`tdt plugins`."""

import click

import tdt
from tdt.base import printable


@click.group()
def plugins() -> None:
    """List and inspect the installed components and systems."""


@plugins.command("list")
@click.option("--kind", help="Only this kind, such as rescorer or system.")
def list_plugins(kind: str | None) -> None:
    """List every registered name. A plugin that cannot be loaded is marked."""
    click.echo(tdt.text_table(tdt.list_plugins(kind)))


@plugins.command()
@click.argument("name")
@click.option("--kind", help="Only this kind, where two kinds use the name.")
def show(name: str, kind: str | None) -> None:
    """Show what a plugin does, and its parameters."""
    click.echo("\n".join(map(printable, tdt.show_plugin(name, kind).splitlines())))
