"""Finds the states of a recording or a study that has few marks or none."""

import os
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from starmesh import _core, _study_tables
from starmesh._answers import Reason
from starmesh._classes import class_text, plain
from starmesh._frames import Frame
from starmesh._inputs import Roles, as_numbers, check_rate, check_threads, code_labels
from starmesh._study_request import AnyPath, Request
from starmesh._warn import warn


class Stretch(NamedTuple):
    """Consecutive rows of a found state."""

    start: int
    """The first row."""
    end: int
    """The last row."""
    key: str | None
    """That of their file, if files were given."""


@dataclass(frozen=True, slots=True)
class FoundState:
    """A state that no marked class covers."""

    name: str
    """Such as "state 1"."""
    rows: int
    stretches: tuple[Stretch, ...]
    """All of it, in order."""
    typical: tuple[Stretch, ...]
    """One to three of those that would make good marks, the most typical first."""
    nearest: Any
    """The marked class that it is most like, or None."""
    reasons: tuple[Reason, ...]
    """Up to three columns in which it differs from that class, or else from the other states."""

    @classmethod
    def _of(cls, state: "_core._State", classes: dict[str, Any]) -> "FoundState":
        every, typical = (tuple(map(Stretch._make, own)) for own in (state["stretches"], state["typical"]))
        nearest = classes.get(state["nearest"] or "", state["nearest"])
        reasons = tuple(Reason(*reason) for reason in state["reasons"])
        return cls(state["name"], state["rows"], every, typical, nearest, reasons)


def find_states(
    rows: Any, labels: Any = None, *, background: Any = None, threads: int | None = None, **options: Any
) -> list[FoundState]:
    """The states of a recording or a study, largest first, as `starmesh states` finds them.

    Parameters
    ----------
    rows : array, frame, path or list of paths
        One recording, or a file, a folder of recordings or several files.
    labels : labels or path
        Marks that you have already: one label a row, or for files, a path as in `study`. The states that they
        cover are left out, and marked rows are in none.
    background : str
        The class of most unmarked rows, so that the largest state is left out.
    threads : int
        By default, one a core. It changes no answer.
    **options
        For rows, `label_column`, `unlabelled`, `features`, `ignore` and `sound_rate`, as in `propagate`.
        For files, those of `read`.
    """
    first = rows[0] if isinstance(rows, list | tuple) and rows else rows
    if isinstance(first, str | os.PathLike):
        return _in_files(rows, {"labels": labels, "background": background, **options}, threads)
    threads = (os.cpu_count() or 1) if threads is None else check_threads(threads)
    return _in_rows(rows, labels, background, threads, **options)


def _in_files(paths: AnyPath | Iterable[AnyPath], given: dict[str, Any], threads: int | None) -> list[FoundState]:
    request = Request.of(given, marked=True, threads=threads)
    if unused := [*request.options, *(name for name in ("solver", "priors") if getattr(request, name))]:
        raise TypeError(f"{unused[0]} does not apply: the states are found from the rows alone")
    states, errors, remark = request.find(paths, marked=True).states()
    _study_tables.warn_of(f"{len(errors)} of the files could not be used", errors)
    if remark:
        warn(remark)
    return [FoundState._of(state, {}) for state in states]


def _in_rows(
    rows: Any,
    labels: Any,
    background: Any,
    threads: int,
    *,
    label_column: str | None = None,
    unlabelled: Any = None,
    features: str | Iterable[Hashable] | None = None,
    ignore: str | Iterable[Hashable] | None = None,
    sound_rate: float | None = None,
) -> list[FoundState]:
    roles, frame = Roles.of(None, label_column, unlabelled, features, ignore), Frame.of(rows)
    names: Iterable[str] = ()
    if frame is not None:
        names, rows, labels, _ = roles.split_frame(frame, (), labels, None)
    rows = as_numbers(rows, 2)
    if frame is None:
        roles.check_unnamed(rows.shape[1])
    coded, given = (None, {}) if labels is None else code_labels(labels, roles.unlabelled)
    rest = None if background is None else class_text(background, roles.unlabelled)
    states = _core.find_states(rows, coded, list(names), rest, check_rate(sound_rate), threads)
    return [FoundState._of(state, {text: plain(value) for text, value in given.items()}) for state in states]
