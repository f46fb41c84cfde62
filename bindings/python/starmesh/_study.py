"""Labels a study: many recordings of one kind, of which a few are marked."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from starmesh import _study_tables as tables
from starmesh._columns import Columns
from starmesh._study_model import StudyModel
from starmesh._study_request import AnyPath, Request
from starmesh._warn import warn


@dataclass(frozen=True, eq=False)
class Study:
    """A study's results, in the order of its keys."""

    events: Columns
    """A row for each stretch of one class but the background, as `--events` writes them."""
    summary: Columns
    """Each file's time, share, bouts, mean bout and latency for each class, as `--summary` writes them."""
    files: Columns
    """Each file's `key` and `path`, whether it was `marked`, its `distance` from the marked ones, whether it
    `is_unlike` them and any `reason`, and the `error` that kept it from being labelled."""
    model: StudyModel
    """What the files were labelled with."""


def study(
    paths: AnyPath | Iterable[AnyPath],
    *,
    labels: AnyPath | None = None,
    background: Any = None,
    model: StudyModel | None = None,
    bin: str | int | None = None,
    events: AnyPath | None = None,
    events_format: str | None = None,
    summary: AnyPath | None = None,
    report: AnyPath | None = None,
    threads: int | None = None,
    **options: Any,
) -> Study:
    """Learns from the marked recordings, and labels each recording by itself, as `starmesh propagate` does.

    A file that cannot be used gets a warning and an `error` in `Study.files`, and costs no other its answers.

    Parameters
    ----------
    paths : path or list of paths
        A folder of recordings, or files that the marks name.
    labels : path
        A folder of marks under the recordings' names, or a file of marks that name their recordings. Without it,
        the marks are in the recordings' own column of labels.
    background : str
        The class of most unmarked rows.
    model : StudyModel
        Labels with this model, and reads no marks.
    bin : str or int
        Adds rows to the summary for each stretch of this time, such as "5m", or of so many rows.
    events, events_format, summary, report
        Files to write as well, as the command's flags of these names do.
    threads : int
        How many files are worked on at once; by default, one a core. It changes no answer.
    **options
        Those of `read`, for each file; and `ranges`, `solver`, `priors` and the model's options, as for `propagate`.
    """
    if not isinstance(model, StudyModel | None):
        raise TypeError(f"model must be a StudyModel, not {type(model).__name__}; StudyModel.load opens a saved one")
    if events_format is not None and events is None:
        raise ValueError("events_format needs events, the file to write")
    marked, given = model is None, {"labels": labels, "background": background, **options}
    results = {"events": events, "events_format": events_format, "summary": summary, "bin": bin, "report": report}
    request = Request.of(given, marked=marked, threads=threads, **results)
    found = request.find(paths, marked=marked)
    model = StudyModel._of(found.learn()) if model is None else model._with(request.options)
    layout = found.layout(model._learned)
    outcomes, closing = found.label(model._learned, layout)

    notices = [notice for outcome in outcomes for notice in outcome["notices"]]
    for notice in [*model._learned.warnings(), *notices, *closing]:
        warn(notice)
    tables.warn_of_errors([outcome["error"] for outcome in outcomes])

    files = list(zip(found.files(), outcomes, strict=True))

    def gathered(name: str, kinds: tables.Kinds) -> Columns:
        return Columns._of({"key": str} | kinds, ((key, *line) for (key, _), own in files for line in own[name]))

    stretches, budgets = gathered("events", tables.EVENTS), gathered("summary", tables.budgets(layout.unit))
    stretches["start"], stretches["end"] = _as_numbers(np.stack([stretches["start"], stretches["end"]]))
    if "unknown" not in model.options:
        del stretches["reasons"]
    if not found.tracks:
        del stretches["track"], budgets["track"]
    if bin is None:
        del budgets["bin_start"]
    lines = ((key, str(path), *map(own.get, tables.FILES)) for (key, path), own in files)
    return Study(stretches, budgets, Columns._of({"key": str, "path": str} | tables.FILES, lines), model)


def leave_out(
    paths: AnyPath | Iterable[AnyPath],
    *,
    labels: AnyPath | None = None,
    background: Any = None,
    threads: int | None = None,
    **options: Any,
) -> Columns:
    """Labels each marked file of a study from the others' marks, as `starmesh eval --leave-out` does.

    There is a row for each file's `key` and each `class` that it has marks of or was given, with `rows_f1` and `bouts_f1` from 0
    to 1, the median `onset_error` in seconds or else rows, the counts of `true_rows`, `found_rows`,
    `true_bouts` and `found_bouts`, and the share of the file that is `marked`. Only marked rows are scored. The
    parameters are those of `study`.
    """
    request = Request.of({"labels": labels, "background": background, **options}, marked=True, threads=threads)
    scores, errors = request.find(paths, marked=True).leave_out()
    if background is not None and options.get("reviewed") is None:
        warn('only marked rows are scored, so false alarms are not; if every event is marked, give reviewed=".."')
    tables.warn_of(f"{len(errors)} of the files could not be used", errors)
    return Columns._of(tables.SCORES, scores)


def _as_numbers(times: NDArray[np.object_]) -> NDArray[Any]:
    """Times as numbers, unless they are dates. Whole ones stay whole, since a float would round nanoseconds."""
    for kind in (np.int64, np.float64):
        with suppress(ValueError, OverflowError):
            return times.astype(kind)
    return times
