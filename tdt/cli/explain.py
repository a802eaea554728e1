"""`tdt explain`."""

from typing import Any

import click

import tdt
from tdt.cli.options import (
    complete_option,
    cost_options,
    deferral_option,
    jobs_option,
    reading_options,
    stories_argument,
    system_options,
)


@click.command()
@stories_argument
@click.option("--story", required=True, metavar="ID", help="The story that was decided on.")
@click.option("--other", metavar="ID", help="Explains its link to this story.")
@click.option("--topic", metavar="NAME", help="Explains its score for this tracked topic.")
@click.option("--topics", metavar="FILE", help="The tracked topics' training stories.")
@click.option("--nt", type=click.IntRange(1), metavar="N", help="Training stories a topic.")
@click.option("--terms", type=click.IntRange(1), default=10, help="How many terms to show.")
@system_options
@deferral_option
@complete_option
@cost_options
@reading_options
@jobs_option
def explain(terms: int, **options: Any) -> None:
    """Show why a story is a new event, is linked to another, or is on a topic."""
    click.echo(tdt.explain(**options).text(terms))
