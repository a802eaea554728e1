"""Stories from whatever the user has: a file, a data frame or a list of dicts."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from tdt.components import Reader, build
from tdt.corpus import Records, Stories, build_stories, synthetic
from tdt.corpus.frames import frame_records, is_frame

StoriesSource = Any
"""A path, a pandas or polars data frame, a list of dicts, or `Stories`."""


def read(source: StoriesSource, *, reader: Any = "jsonl", complete: bool = False) -> Stories:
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
        stories = build(Reader, reader).read(Path(source))
    elif isinstance(source, pl.DataFrame):
        stories = build_stories(source)
    else:
        records = Records()
        records.add(frame_records(source) if is_frame(source) else list(source))
        stories = records.stories()
    return replace(stories, complete=True) if complete else stories
