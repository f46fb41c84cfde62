"""Files, read as the command line reads them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from starmesh import _core
from starmesh._warn import warn


@dataclass(frozen=True, eq=False)
class Table:
    """The usable rows of some files."""

    rows: NDArray[np.float64]
    labels: list[str | None]
    #: Each row's key, if `key` or `key_from_name` was given.
    keys: list[str] | None
    #: Whether rows that share a label are a marked range.
    ranges: bool
    #: Each feature's name, unless some column gives several.
    features: list[str] | None
    #: The columns that are passed through, as text.
    passed: dict[str, list[str]]
    #: Rows a second, if the file states it or has times.
    rate: float | None
    #: Samples a second, if the rows are sound.
    sound_rate: float | None


def read(*paths: str | os.PathLike[str], **options: object) -> Table:
    """Reads files of any format that the command line takes, as one table in memory.

    The options are its flags for reading, with underscores: `labels="marks.txt"`, `features=["x", "y"]`,
    `missing_value=-1`, and for images and video `embed="resnet18"` and `fps=2`. What the command would say on standard
    error comes as warnings.
    """
    if not paths:
        raise TypeError("read() needs a path")
    found = _core.read(paths, to_settings(options))
    for notice in found["notices"]:
        warn(notice)
    passed, labels = dict(found["passed"]), found["labels"]
    rows = found["values"].reshape(len(labels), found["width"])
    keys, rates = passed.get(found["key"]), (found["rate"], found["sound_rate"])
    return Table(rows, labels, keys, found["ranges"], found["names"], passed, *rates)


def to_settings(options: Mapping[str, object]) -> list[tuple[str, str]]:
    """Options for reading as flags: each as text, and a list as its items."""
    return [
        (name, str(item).lower() if isinstance(item, bool) else str(item))
        for name, value in options.items()
        for item in (value if isinstance(value, list | tuple) else [value])
        if item is not None
    ]
