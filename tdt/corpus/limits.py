"""How large an input may be. Each limit is far above real use, and is refused with its name."""

MIB = 1 << 20

STORY_BYTES = 16 * MIB
"""A story's text, or its line in a file. The longest novels take about 4 MiB."""

NESTING = 64
"""Levels of lists and objects inside one field."""

FIELDS = 1_000
"""Different field names in a file of records, since each becomes a column of every story."""

COLUMNS = 10_000
"""The columns of a table."""

EXPANDED_BYTES = 128 * MIB
EXPANSION = 100
"""Compressed data may expand to the larger of `EXPANDED_BYTES` and this many times its size.
News text expands about fourfold."""

SHEET_CELLS = 50_000_000
"""The cells in the rectangle that a sheet's values span, since all of them are held in memory."""

STORY_TOO_LARGE = f"a story may take at most {STORY_BYTES // MIB} MiB. Split or shorten this one"
TOO_DEEP = f"lists and objects may be nested at most {NESTING} deep"
TOO_MANY_FIELDS = f"stories may have at most {FIELDS:,} different fields"
TOO_MANY_COLUMNS = f"a table may have at most {COLUMNS:,} columns"
EXPANDS_TOO_FAR = (
    f"compressed data may expand to {EXPANDED_BYTES // MIB} MiB, or to {EXPANSION} times its size "
    "if that is more. If this file is sound, save it uncompressed"
)


def expansion_limit(compressed_bytes: int) -> int:
    return max(EXPANDED_BYTES, EXPANSION * compressed_bytes)
