"""A reader turns a file into stories."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

import tdt


@dataclass(frozen=True)
class Template(tdt.Reader):
    """A text file with a story on each line."""

    def read(self, path: Path) -> tdt.Stories:
        with tdt.reading(path):
            lines = path.read_text("utf-8-sig").splitlines()
        return tdt.build_stories(pl.DataFrame({"text": lines}), str(path))

    def write_example(self, stories: pl.DataFrame, folder: Path) -> Path:
        """Writes the stories that `tdt plugins check` then has it read."""
        lines = (" ".join(text.split()) + "\n" for text in stories["text"].fill_null(""))
        (path := folder / "stories.txt").write_text("".join(lines), "utf-8")
        return path
