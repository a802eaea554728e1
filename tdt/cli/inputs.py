"""`tdt inspect` and `tdt convert`."""

from typing import Any

import click

import tdt
from tdt.cli.options import reading_options, stories_argument


@click.command()
@stories_argument
@reading_options
def inspect(**options: Any) -> None:
    """Show how STORIES are understood: columns, period, languages, topics and faults."""
    click.echo(tdt.inspect(**options))


@click.command()
@stories_argument
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False),
    help="A file that ends in .jsonl, .jsonl.gz or .parquet.",
)
@reading_options
def convert(out: str, **options: Any) -> None:
    """Write STORIES as JSON Lines or Parquet, in stream order and with the standard names."""
    stories = tdt.convert(out=out, **options)
    lines = [*stories.notes, f"Wrote {len(stories):,} stories to {out}."]
    if stories.complete:
        lines.append("They are completely judged: give --complete when you use the new file.")
    click.echo("\n".join(map(tdt.printable, lines)))
