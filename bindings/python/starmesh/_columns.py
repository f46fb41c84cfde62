"""Tables that need no library of frames."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas
    import polars


class Columns(dict[str, NDArray[Any]]):
    """A table: an array for each column, by name. A missing number is NaN, and a missing text is None."""

    @classmethod
    def _of(cls, kinds: Mapping[str, type], lines: Iterable[Sequence[Any]]) -> Columns:
        columns = list(zip(*lines, strict=True)) or [()] * len(kinds)
        return cls(
            (name, np.array(cells, object if kind is str else kind))
            for (name, kind), cells in zip(kinds.items(), columns, strict=True)
        )

    def to_pandas(self) -> pandas.DataFrame:
        """The table as a pandas frame."""
        import pandas as pd

        return pd.DataFrame(dict(self))

    def to_polars(self) -> polars.DataFrame:
        """The table as a Polars frame, in which all that is missing is null."""
        import polars as pl

        return pl.DataFrame(
            pl.Series(name, cells.tolist(), pl.String)
            if cells.dtype == object
            else pl.Series(name, cells, nan_to_null=True)
            for name, cells in self.items()
        )

    def __repr__(self) -> str:
        return f"<Columns of {len(next(iter(self.values()), ()))} rows: {', '.join(self)}>"
