"""What differs between pandas and Polars. Neither is imported unless the caller already has."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from starmesh import _core
from starmesh._classes import is_missing

if TYPE_CHECKING:
    import pandas
    import polars

    AnyFrame = TypeVar("AnyFrame", pandas.DataFrame, polars.DataFrame)

_RATE_ROWS = 1000


def _is(value: object, library: str, kind: str) -> bool:
    module = sys.modules.get(library)
    return module is not None and isinstance(value, getattr(module, kind))


def is_polars_series(value: object) -> bool:
    return _is(value, "polars", "Series")


def is_series(value: object) -> bool:
    return _is(value, "pandas", "Series") or is_polars_series(value)


def present(series: Any) -> tuple[NDArray[np.bool_], list[Any]]:
    """Which entries of a series are not null, and those entries."""
    if _is(series, "pandas", "Series"):
        mask = series.notna().to_numpy()
        return mask, series[mask].tolist()
    return series.is_not_null().to_numpy(), series.drop_nulls().to_list()


def to_numbers(name: str | int, values: Sequence[Any]) -> NDArray[np.float64]:
    """The values of a column that is not of a numeric type. Missing ones become NaN."""
    numbers = np.empty(len(values))
    for row, value in enumerate(values):
        try:
            numbers[row] = np.nan if is_missing(value) else float(value)
        except (TypeError, ValueError, OverflowError):
            raise ValueError(f"row {row}, column {name!r}: {value!r} is not a number") from None
    return numbers


@dataclass(frozen=True)
class Times:
    """The times of a frame's rows."""

    name: str
    values: Any

    def text_at(self, row: int) -> str | None:
        """A row's time as a file would have it."""
        time = self.values[row]
        if is_missing(time):
            return None
        return str(time.total_seconds() if isinstance(time, timedelta) else time)

    def rate(self, keys: NDArray[np.int32] | None) -> float | None:
        """The rows a second, from the first rows of the first key."""
        rows = range(len(self.values)) if keys is None else np.flatnonzero(keys == keys[:1])
        return _core.rate_of(self.name, [self.text_at(int(row)) or "" for row in rows[:_RATE_ROWS]])


class Frame:
    """A data frame, with its columns named by text."""

    def __init__(self, frame: Any) -> None:
        self.frame = frame
        self.names = {str(name): name for name in frame.columns}
        if len(self.names) < len(frame.columns):
            names = [str(name) for name in frame.columns]
            raise ValueError(f"two columns are named {max(names, key=names.count)!r}; rename one")

    @staticmethod
    def of(rows: object) -> "Frame | None":
        if _is(rows, "pandas", "DataFrame"):
            return PandasFrame(rows)
        if _is(rows, "polars", "LazyFrame"):
            raise TypeError("a LazyFrame has no rows yet; collect() it first")
        if _is(rows, "polars", "DataFrame"):
            return PolarsFrame(rows)
        # NumPy would take another library's table by position, label column and all.
        if hasattr(rows, "columns"):
            raise TypeError(f"a {type(rows).__name__} is not supported; convert it to a pandas or Polars frame")
        return None

    def __getitem__(self, name: str) -> Any:
        return self.frame[self.names[name]]

    def by_position(self, name: str) -> Any:
        """A column that is indexed by position."""
        return self[name]

    def index_of_times(self) -> Times | None:
        return None

    def is_source_of(self, column: Any) -> bool:
        """Whether a series is one of these columns, or was made from one."""
        if not is_series(column) or str(column.name) not in self.names:
            return False
        # pandas numbers the columns of every unnamed frame from 0, so a shared number proves nothing.
        if isinstance(column.name, str) or len(column) != len(self.frame):
            return True
        mask, values = present(column)
        return bool(values == self[str(column.name)][mask].tolist())

    def is_numeric(self, name: str) -> bool:
        raise NotImplementedError

    def is_time(self, name: str) -> bool:
        raise NotImplementedError

    def numbers(self, names: Sequence[str]) -> NDArray[Any]:
        """These columns as one array."""
        raise NotImplementedError

    def check_aligned(self, what: str, values: object) -> None:
        """Refuses a series whose index says that it is in another order than the rows."""

    def like(self, classes: list[Any], codes: NDArray[np.int32], columns: Mapping[str, NDArray[Any]]) -> Any:
        """A frame of the same kind and index. Its `prediction` is `classes[codes]`, where -1 is null."""
        raise NotImplementedError

    def _convert_each(self, names: Sequence[str]) -> NDArray[Any]:
        return np.column_stack(
            [
                self.numbers([name]) if self.is_numeric(name) else to_numbers(name, self[name].to_list())
                for name in names
            ]
        )


class PandasFrame(Frame):
    def __init__(self, frame: Any) -> None:
        super().__init__(frame)
        self.kinds = {name: dtype.kind for name, dtype in zip(self.names, frame.dtypes, strict=True)}

    def by_position(self, name: str) -> Any:
        return self[name].array

    def index_of_times(self) -> Times | None:
        return Times("time", self.frame.index) if self.frame.index.dtype.kind in "mM" else None

    def is_numeric(self, name: str) -> bool:
        return self.kinds[name] in "biuf"

    def is_time(self, name: str) -> bool:
        return self.kinds[name] in "mM"

    def numbers(self, names: Sequence[str]) -> NDArray[Any]:
        if not all(map(self.is_numeric, names)):
            return self._convert_each(names)
        chosen = self.frame if list(names) == list(self.names) else self.frame[[self.names[name] for name in names]]
        values = chosen.to_numpy()
        return np.asarray(chosen.to_numpy(float, na_value=np.nan) if values.dtype == object else values)

    def check_aligned(self, what: str, values: Any) -> None:
        has_index = _is(values, "pandas", "Series") and len(values) == len(self.frame)
        if has_index and not values.index.equals(self.frame.index):
            raise ValueError(f"the {what} have another index than the rows; reindex them, or pass .to_numpy()")

    def like(self, classes: list[Any], codes: NDArray[np.int32], columns: Mapping[str, NDArray[Any]]) -> Any:
        import pandas as pd

        types = set(map(type, classes))
        nullable = types in ({bool}, {float}) or (types == {int} and max(map(abs, classes)) < 2**63)
        known = pd.array(classes) if nullable else pd.Series(classes, dtype=str if types == {str} else object).array
        prediction = known.take(codes, allow_fill=True)
        return pd.DataFrame({**columns, "prediction": prediction}, index=self.frame.index, copy=False)


class PolarsFrame(Frame):
    def is_numeric(self, name: str) -> bool:
        dtype = self[name].dtype
        return bool(dtype.is_integer() or dtype.is_float() or dtype == sys.modules["polars"].Boolean)

    def is_time(self, name: str) -> bool:
        return bool(self[name].dtype.is_temporal())

    def numbers(self, names: Sequence[str]) -> NDArray[Any]:
        import polars as pl

        if not all(map(self.is_numeric, names)):
            return self._convert_each(names)
        chosen = pl.DataFrame([self[name] for name in names])
        return (chosen if set(chosen.dtypes) == {pl.Float32} else chosen.cast(pl.Float64)).to_numpy(order="c")

    def like(self, classes: list[Any], codes: NDArray[np.int32], columns: Mapping[str, NDArray[Any]]) -> Any:
        import polars as pl

        if all(type(value).__module__ in ("builtins", "datetime", "decimal") for value in classes):
            known = pl.Series([*classes, None], strict=False, dtype=None if classes else pl.String)
        else:
            known = pl.Series(np.fromiter([*classes, None], object), dtype=pl.Object)
        return pl.DataFrame({**columns, "prediction": known.gather(codes)})
