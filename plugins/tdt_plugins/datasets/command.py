"""`tdt data`."""

from pathlib import Path

import click

import tdt
from tdt_plugins.datasets.dataset import dataset


@click.group()
def data() -> None:
    """Build open benchmarks, whose names then work wherever a file does."""


@data.command("list")
@click.argument("names", nargs=-1)
def list_(names: tuple[str, ...]) -> None:
    """List the data sets, or show the licence, citation and caveats of some."""
    if names:
        click.echo("\n\n".join(dataset(name).about() for name in names))
        return
    rows = [
        {
            "name": each.name,
            "built": "yes" if each.files() else "no",
            "contents": each.summary,
            "licence": each.licence,
        }
        for each in map(dataset, tdt.registry.names("dataset"))
    ]
    click.echo(tdt.text_table(rows))


@data.command()
@click.argument("names", nargs=-1, required=True)
@click.option(
    "--from",
    "clone",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A local clone of the source, to use in place of the network.",
)
def get(names: tuple[str, ...], clone: Path | None) -> None:
    """Download and build data sets, and check their digests."""
    for each in [dataset(name) for name in names]:
        click.echo(each.about())
        folder = each.get(clone)
        click.echo(f"Ready in {tdt.printable(folder)}: {', '.join(each.files())}\n")


@data.command()
@click.argument("name", metavar="NAME[:PART]")
@click.argument("what", default="stories")
def path(name: str, what: str) -> None:
    """Print the path of a data set's stories, pairs, topics, queries or qrels."""
    whole, _, part = name.partition(":")
    click.echo(dataset(whole).file(what, part or None))
