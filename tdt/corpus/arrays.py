"""The array types that components take and return."""

from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
AnyArray = TypeVar("AnyArray", bound=NDArray[Any])


def read_only(array: AnyArray) -> AnyArray:
    """A view that cannot be written to, because arrays are shared between components."""
    view = array.view()
    view.flags.writeable = False
    return view


@dataclass(frozen=True)
class Groups:
    """A column as small integers: row `i` holds `values[codes[i]]`.

    Values are numbered as they first appear, so later rows never renumber earlier ones.
    A missing value is `None`, and forms a group like any other.
    """

    codes: Ints
    values: list[Any]

    @classmethod
    def of(cls, column: pl.Series) -> "Groups":
        values = column.unique(maintain_order=True)
        if len(values) < 2:
            return cls(read_only(np.zeros(len(column), np.int32)), values.to_list())
        numbered = values.rename("value").to_frame().with_row_index("code")
        rows = column.rename("value").to_frame()
        codes = rows.join(numbered, "value", "left", nulls_equal=True, maintain_order="left")
        return cls(read_only(codes["code"].cast(pl.Int32).to_numpy()), values.to_list())

    @classmethod
    def single(cls, rows: int) -> "Groups":
        return cls(read_only(np.zeros(rows, np.int32)), [None])

    @property
    def known(self) -> Bools:
        """Which rows have a value."""
        return np.array([value is not None for value in self.values], np.bool_)[self.codes]
