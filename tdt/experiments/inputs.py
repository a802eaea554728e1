"""Stories from whatever the user has: a file, a data frame or a list of dicts."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from tdt.base import registry
from tdt.components import Reader, build
from tdt.corpus import Records, Stories, build_stories, synthetic
from tdt.corpus.frames import frame_records, is_frame

StoriesSource = Any
"""A path, a pandas or polars data frame, a list of dicts, or `Stories`."""


def read(source: StoriesSource, *, reader: Any = None, complete: bool = False) -> Stories:
    """Reads stories, checks them, and puts them in stream order.

    Args:
        source: A path, a pandas or polars data frame, a list of dicts, or "synthetic".
        reader: The reader for a path: a name, a table with `use`, or an instance.
        complete: Says that every story was judged for every topic.
    """
    if isinstance(source, Stories):
        stories = source
    elif isinstance(source, str) and source == synthetic.NAME and not os.path.exists(source):
        stories = synthetic.synthetic_stories()
    elif isinstance(source, str | os.PathLike):
        stories = _named(os.fspath(source), reader)
    elif isinstance(source, pl.DataFrame):
        stories = build_stories(source)
    else:
        records = Records()
        records.add(frame_records(source) if is_frame(source) else list(source))
        stories = records.stories()
    return replace(stories, complete=True) if complete else stories


def _named(name: str, reader: Any) -> Stories:
    """A file, a folder, or a registered data set, which may name one of its parts after a colon."""
    path, (dataset, _, part) = Path(name), name.partition(":")
    if not path.exists() and dataset in registry.names("dataset"):
        stories: Stories = registry.load("dataset", dataset).stories(part or None)
        return stories
    if reader is None and path.is_dir():
        readers = registry.entries("reader")
        reader = next((entry.name for entry in readers if entry.load().recognises(path)), None)
    return build(Reader, reader or "jsonl").read(path)
