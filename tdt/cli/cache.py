"""`tdt cache`."""

import click

import tdt
from tdt.base import printable
from tdt.base.folders import cache_folder

MEGABYTE = 1e6


@click.command()
@click.argument("action", type=click.Choice(["size", "clear"]), default="size")
def cache(action: str) -> None:
    """Show the size of the studies' cache, or clear it. Downloaded data stays."""
    if action == "clear":
        click.echo(f"Freed {tdt.clear_cache() / MEGABYTE:,.1f} MB.")
        return
    rows = tdt.cache_contents()
    total = sum(row["bytes"] for row in rows) / MEGABYTE
    click.echo(f"{printable(cache_folder())} holds {total:,.1f} MB of results.")
    if rows:
        click.echo(f"\n{tdt.text_table(rows)}")
