"""From the forms in which Python holds data to buffers and columns."""

import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from .errors import CallError
from .rows import Rows

if TYPE_CHECKING:
    from ._native import Table

DOUBLE = np.dtype("float64")


def reader_for(port: _native.Port, dtype: Any) -> Callable[[Any], Any]:
    return partial(reals, port.name, dtype) if port.is_array else RowsReader(port)


def refuse_masked(name: str, value: Any) -> None:
    if hasattr(value, "mask") and np.ma.is_masked(value):
        raise CallError(f"{name!r} is given masked elements; fill them, or give the others as rows")


def reals(name: str, dtype: Any, value: Any) -> NDArray[Any]:
    """The array itself, if the program can read it as it is."""
    if type(value) is np.ndarray and value.dtype == dtype:
        flags = value.flags
        if flags.c_contiguous and flags.aligned:
            return value
    if isinstance(value, Rows) or hasattr(value, "tocoo"):
        raise CallError(f"{name!r} is an array, but is given sparse data; to take that, write it as rows()")
    refuse_masked(name, value)
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise CallError(f"{name!r} takes numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        raise CallError(f"{name!r} takes numbers, but is given a {type(value).__name__} of {array.dtype}")
    return np.require(array, dtype, "CAE")


def plain(column_name: object) -> str:
    return re.sub(r"[\s_.-]", "", str(column_name)).casefold()


class RowsReader:
    def __init__(self, port: _native.Port) -> None:
        self.name, self.rank, self.is_relation = port.name, port.rank, port.is_relation
        self.width = self.rank + (not self.is_relation)
        self.column_names = [*port.index_names, port.name][: self.width]

    def __call__(self, value: Any) -> "Table":
        if self.width == 0:
            return int(bool(value)), (), None
        columns = self.columns_of(value)
        if len(columns) != self.width:
            raise CallError(f"{self.name!r} takes {self.width} columns, but is given {len(columns)}")
        values = None if self.is_relation else reals(self.name, DOUBLE, columns[-1])
        return len(columns[0]), [self.indices(cells) for cells in columns[: self.rank]], values

    @staticmethod
    def indices(cells: Any) -> Any:
        if type(cells) is list:
            return cells
        return np.require(cells, np.int64, "CAE") if np.can_cast(cells.dtype, np.int64) else cells.tolist()

    def columns_of(self, value: Any) -> list[Any]:
        if type(value) is list:
            return _native.columns_of(self.name, value, self.width)
        if isinstance(value, Rows):
            if (value.values is None) != self.is_relation:
                raise CallError(f"{self.name!r} {'takes no' if self.is_relation else 'needs'} values in its rows")
            return value.columns if self.is_relation else [*value.columns, value.values]
        if hasattr(value, "tocoo"):
            return self.columns_of_sparse(value)
        if hasattr(value, "iloc") and value.ndim == 2:
            return [value.iloc[:, at].to_numpy() for at in self.places_among(list(value.columns))]
        # An Arrow table or a Polars frame. As an array it would lose the names.
        if names := list(getattr(value, "column_names", getattr(value, "columns", ()))):
            return [np.asarray(value[names[at]]) for at in self.places_among(names)]
        if hasattr(value, "items") and not self.is_relation:
            value = [(*key, real) if isinstance(key, tuple) else (key, real) for key, real in value.items()]
        elif hasattr(value, "__array__"):
            refuse_masked(self.name, value)
            return self.columns_of_array(np.asarray(value))
        elif isinstance(value, str | bytes | dict) or not hasattr(value, "__iter__"):
            raise CallError(f"{self.name!r} takes rows, but is given a {type(value).__name__}")
        return _native.columns_of(self.name, value, self.width)

    def columns_of_sparse(self, matrix: Any) -> list[Any]:
        elements = matrix.tocoo()
        if not getattr(matrix, "has_canonical_format", False):
            elements = elements.copy()
            elements.sum_duplicates()
        positions = getattr(elements, "coords", None) or (elements.row, elements.col)
        return [cells[elements.data != 0] for cells in positions] if self.is_relation else [*positions, elements.data]

    def columns_of_array(self, array: NDArray[Any]) -> list[Any]:
        if not self.is_relation:
            raise CallError(
                f"{self.name!r} takes rows, and an array could be those or all its elements; "
                "give Rows(columns, values), or write it as array()"
            )
        if array.dtype == bool:
            return list(np.atleast_1d(array).nonzero())
        if array.ndim not in (1, 2):
            raise CallError(f"{self.name!r} takes an array of rows or of Booleans, not one of shape {array.shape}")
        return [array] if array.ndim == 1 else list(array.T)

    def places_among(self, found: list[Any]) -> list[int]:
        """By name, as in a .csv file, or by position if no name suggests otherwise."""
        places = [[at for at, name in enumerate(found) if plain(name) == plain(wanted)] for wanted in self.column_names]
        if all(len(matches) == 1 for matches in places) and len({matches[0] for matches in places}) == self.width:
            return [matches[0] for matches in places]
        if len(found) == self.width and all(matches in ([], [at]) for at, matches in enumerate(places)):
            return list(range(self.width))
        raise CallError(f"{self.name!r} takes the columns {self.column_names}, but the frame has {found}")
