"""Rebuilds the manual's tables and figures, which tables.toml lists.

    python benchmarks/rebuild.py [--out DIR] [--only NAME] [--supplied DIR] [--list]

DIR/NAME/output.txt gets each command and what it printed; reports and plots lie beside it.
Data sets that are not built yet are fetched. The status is 1 if an entry fails.
"""

import shlex
import subprocess
import sys
import time
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import click

import tdt
from tdt_plugins.datasets.dataset import dataset

HERE = Path(__file__).resolve().parent
PROGRAMS = {"python": [sys.executable], "tdt": [sys.executable, "-m", "tdt"]}


@dataclass(frozen=True)
class Table:
    page: str
    run: Sequence[str]
    data: Sequence[str] = ()
    supplied: Sequence[str] = ()

    def missing(self, supplied: Path) -> list[str]:
        return [name for name in self.supplied if not (supplied / name).exists()]

    def rebuild(self, out: Path, supplied: Path) -> bool:
        """Runs the commands in order, until one fails."""
        fetches = [f"tdt data get {name}" for name in self.data if not dataset(name).files()]
        folders = {"out": out, "supplied": supplied, "data": tdt.cache_folder().resolve() / "data"}
        out.mkdir(parents=True, exist_ok=True)
        with (out / "output.txt").open("w", encoding="utf-8") as output:
            for line in (*fetches, *self.run):
                program, *words = (word.format(**folders) for word in line.split())
                print("$", shlex.join([program, *words]), file=output, flush=True)
                call = [*PROGRAMS[program], *words]
                if subprocess.call(call, cwd=HERE.parent, stdout=output, stderr=output):
                    return False
        return True


TABLES = {
    name: Table(**fields)
    for name, fields in tomllib.loads((HERE / "tables.toml").read_text("utf-8")).items()
}
FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)


def show(names: Sequence[str]) -> None:
    for name in names:
        table = TABLES[name]
        needs = f"; you supply {', '.join(table.supplied)}" if table.supplied else ""
        click.echo(f"{name} (docs/{table.page}{needs})")
        for line in table.run:
            click.echo(f"    {line}")


@click.command(help=__doc__)
@click.option("--out", type=FOLDER, default="out/tables", show_default=True)
@click.option("--only", multiple=True, type=click.Choice(list(TABLES)), help="May be repeated.")
@click.option("--supplied", type=FOLDER, default=".", help="Holds the files that --list names.")
@click.option("--list", "listing", is_flag=True, help="Shows the commands, and runs nothing.")
def main(out: Path, only: tuple[str, ...], supplied: Path, listing: bool) -> None:
    names = only or tuple(TABLES)
    if listing:
        show(names)
        return
    failed = False
    for name in names:
        click.echo(f"{name}: ", nl=False)
        started = time.perf_counter()
        if missing := TABLES[name].missing(supplied):
            click.echo(f"skipped, since --supplied lacks {', '.join(missing)}")
            failed |= name in only
            continue
        built = TABLES[name].rebuild(out / name, supplied)
        outcome = f"{time.perf_counter() - started:.0f} s" if built else "FAILED"
        click.echo(tdt.printable(f"{outcome}, see {out / name / 'output.txt'}"))
        failed |= not built
    sys.exit(int(failed))


if __name__ == "__main__":
    main()
