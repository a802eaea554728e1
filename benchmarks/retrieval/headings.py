"""Makes a test collection with class metadata from stories whose topics have telling names.

python benchmarks/retrieval/headings.py wiki-events benchmarks/studies/headings

A topic's name is its query, which asks for the commonest category of the topic's stories. As in
HARD, a story on the topic is relevant (grade 1), and fully so if it has that category (grade 2).
The earlier half of the stories that have a category is for training; the later half is searched.
"""

import argparse
from pathlib import Path

import polars as pl

import tdt

LEAST_STORIES = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stories")
    parser.add_argument("out", type=Path)
    given = parser.parse_args()

    stories = tdt.read(given.stories).frame.filter(pl.col("category").is_not_null())
    stories = stories.select("id", "title", "text", "language", "category", "topics")
    train, documents = stories[: stories.height // 2], stories[stories.height // 2 :]
    members = documents.select("id", "category", title="topics").explode("title").drop_nulls()
    members = members.filter(
        pl.len().over("title") >= LEAST_STORIES,
        ~pl.col("title").is_in(train["topics"].explode().drop_nulls().implode()),
    ).with_columns(
        query=pl.col("title").rank("dense"),
        wanted=pl.col("category").mode().sort().first().over("title"),
    )
    queries = members.select(id="query", title="title", category="wanted").unique().sort("id")
    grade = (pl.col("category") == pl.col("wanted")) + 1
    qrels = members.select("query", pl.lit(0), "id", grade=grade)
    with tdt.output_folder(given.out) as folder:
        train.drop("topics").write_ndjson(folder / "train.jsonl")
        # The copy `true_category` is there for an upper bound, and is read only if a run names it.
        documents.drop("topics").with_columns(true_category="category").write_ndjson(
            folder / "documents.jsonl"
        )
        queries.write_csv(folder / "queries.tsv", separator="\t")
        qrels.write_csv(folder / "qrels", separator=" ", include_header=False)
    print(
        f"{documents.height:,} documents, {queries.height:,} queries, {train.height:,} to train on"
    )


if __name__ == "__main__":
    main()
