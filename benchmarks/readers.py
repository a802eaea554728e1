"""Each reader's time and memory at two sizes.

    python benchmarks/readers.py STORIES [--sizes 30000 300000] [--formats csv xlsx]

The stories are repeated under new ids up to each size. Each file is read in a process of its own.
Memory is the growth of the peak resident size during the read. Writing xlsx needs xlsxwriter.
"""

import argparse
import gzip
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl

import tdt

FORMATS = (
    "jsonl",
    "jsonl.gz",
    "json",
    "csv",
    "tsv",
    "parquet",
    "xlsx",
    "txt-folder",
    "json-folder",
)
READ = """
import json, re, sys, time, tdt
def peak():
    return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024
tdt.read([{"text": "a"}])
before, start = peak(), time.perf_counter()
count = len(tdt.read(sys.argv[1]))
print(json.dumps([count, time.perf_counter() - start, peak() - before]))
"""


def table(stories: tdt.Stories, size: int) -> pl.DataFrame:
    rows = stories.frame[pl.int_range(size, eager=True) % len(stories)]
    return rows.select(
        "title",
        "text",
        id=pl.format("s{}", pl.int_range(size)),
        time=pl.col("time").dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
        cluster=pl.col("topics").list.first(),
    )


def write(frame: pl.DataFrame, path: Path, form: str) -> None:
    if form == "jsonl":
        frame.write_ndjson(path)
    elif form == "jsonl.gz":
        path.write_bytes(gzip.compress(frame.write_ndjson().encode(), 1))
    elif form == "json":
        frame.write_json(path)
    elif form in ("csv", "tsv"):
        frame.write_csv(path, separator="," if form == "csv" else "\t")
    elif form == "parquet":
        frame.write_parquet(path)
    elif form == "xlsx":
        frame.write_excel(path)
    else:
        path.mkdir()
        for story in frame.iter_rows(named=True):
            content = story["text"] or "" if form == "txt-folder" else json.dumps(story)
            (path / f"{story['id']}.{form.removesuffix('-folder')}").write_text(content, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stories")
    parser.add_argument("--sizes", type=int, nargs="+", default=[30_000, 300_000])
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS)
    arguments = parser.parse_args()
    stories = tdt.read(arguments.stories)
    with tempfile.TemporaryDirectory() as folder:
        for form in arguments.formats:
            for size in arguments.sizes:
                write(table(stories, size), path := Path(folder, f"stories.{form}"), form)
                output = subprocess.check_output([sys.executable, "-c", READ, path])
                count, seconds, memory = json.loads(output)
                print(
                    f"{form:12} {count:9,} stories {seconds:7.2f} s {memory:6.0f} MiB", flush=True
                )
                shutil.rmtree(path) if path.is_dir() else path.unlink()


if __name__ == "__main__":
    main()
