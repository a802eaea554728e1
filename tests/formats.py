"""Writes rows in each everyday format, with other libraries than those that read them."""

import csv
import gzip
import json

import polars as pl

FORMATS = ("jsonl", "jsonl.gz", "json", "csv", "CSV", "csv.gz", "tsv", "parquet", "xlsx", "folder")


def cell(value):
    return json.dumps(value) if isinstance(value, list) else value


def write(rows, folder, form, name="stories", **dialect):
    path, kind = folder / f"{name}.{form}", form.lower().removesuffix(".gz")
    names = list(dict.fromkeys(key for row in rows for key in row))
    cells = [[cell(row.get(key)) for key in names] for row in rows]
    if kind == "jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    elif kind == "json":
        path.write_text(json.dumps(rows, indent=1, ensure_ascii=False), "utf-8")
    elif kind in ("csv", "tsv"):
        with open(path, "w", newline="", encoding="utf-8") as file:
            dialect = {"delimiter": "\t" if kind == "tsv" else ",", **dialect}
            csv.writer(file, **dialect).writerows([names, *cells])
    elif kind == "parquet":
        pl.DataFrame(rows, infer_schema_length=None).write_parquet(path)
    elif kind == "xlsx":
        workbook(path, {"Stories": [names, *cells]})
    else:
        path.mkdir()
        for number, row in enumerate(rows):
            (path / f"story{number}.json").write_text(json.dumps(row), "utf-8")
    if form.endswith(".gz"):
        path.write_bytes(gzip.compress(path.read_bytes()))
    return path


def workbook(path, sheets):
    import xlsxwriter

    plain = {"strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(path, {**plain, "default_date_format": "dd/mm/yy hh:mm"}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path
