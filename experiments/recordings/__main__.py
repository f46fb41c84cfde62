"""Measures `--window auto` on marked recordings, live and in finished files.

    python -m experiments.recordings STARMESH DATA [headline] [parts] [half] [damage] [tables] [unknown]

experiments/README.md says what DATA holds. Scores are in percent, and each table has a column for each family.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from .cases import Case, recordings, shuffled_tables
from .measures import sureness
from .runners import Run, forest, starmesh

Record = dict[str, object]


def scores(case: Case, method: str, runs: dict[str, Run]) -> Iterator[Record]:
    for mode, run in runs.items():
        figures = {"accuracy": case.accuracy(run.answers), "segments": case.segment_f1(run.answers)}
        yield {"family": case.family, "mode": mode, "method": method, **figures, "us": run.microseconds}


def headline(binary: Path, data: Path) -> Iterator[Record]:
    """Against the forest, with the share of answers whose confidence is 0.9 or more, and of those that are right."""
    for case in recordings(data):
        runs, rows = starmesh(binary, case), case.scored()
        for record, run in zip(scores(case, "auto", runs), runs.values(), strict=True):
            yield {**record, **sureness(run.confidence[rows], run.answers[rows] == case.truth[rows])}
        yield from scores(case, "forest", forest(case))


def parts(binary: Path, data: Path) -> Iterator[Record]:
    """Without what the unlabelled rows teach, and with a window of a given length."""
    for case in recordings(data):
        yield from scores(case, "frozen", starmesh(binary, case, "--window", "auto", "--freeze"))
        yield from scores(case, "window 128", starmesh(binary, case, "--window", "128"))


def half(binary: Path, data: Path) -> Iterator[Record]:
    """With the first half of each recording labelled."""
    for case in map(Case.half_labelled, recordings(data)):
        yield from scores(case, "auto", starmesh(binary, case))
        yield from scores(case, "forest", forest(case))


def damage(binary: Path, data: Path) -> Iterator[Record]:
    """With each column shifted and scaled, or with as many columns of noise as there are real ones."""
    for case in recordings(data):
        clean = starmesh(binary, case)
        for method, damaged in {"units": case.in_other_units(), "noise": case.with_noise()}.items():
            for mode, run in starmesh(binary, damaged).items():
                lost = case.accuracy(clean[mode].answers) - case.accuracy(run.answers)
                changed = 100 * np.mean(run.answers != clean[mode].answers)
                yield {"family": case.family, "mode": mode, "method": method, "lost": lost, "changed": changed}


def tables(binary: Path, data: Path) -> Iterator[Record]:
    """On rows that have no order."""
    for case in shuffled_tables(data):
        for window in ("auto", "none"):
            for mode, run in starmesh(binary, case, "--window", window).items():
                yield {"family": case.family, "mode": mode, "method": window, "accuracy": case.accuracy(run.answers)}


def unknown(binary: Path, data: Path) -> Iterator[Record]:
    """The share of an unmarked state's rows that are called unknown, and that of the other rows."""
    spliced = [case.hiding_last_class("unknown") for case in recordings(data)]
    for case in [*spliced, *recordings(data, "novelty")]:
        rows = case.scored()
        is_new = case.truth[rows] == "unknown"
        for mode, run in starmesh(binary, case, "--unknown", "unknown").items():
            is_flagged = run.answers[rows] == "unknown"
            caught, false = 100 * is_flagged[is_new].mean(), 100 * is_flagged[~is_new].mean()
            figures = {"caught": caught, "false": false, "accuracy": (caught + 100 - false) / 2}
            yield {"family": case.family, "mode": mode, "method": "auto", **figures}


def main() -> None:
    experiments = {run.__name__: run for run in (headline, parts, half, damage, tables, unknown)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("starmesh", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", metavar="experiment")
    args = parser.parse_args()
    if strange := set(args.names) - set(experiments):
        parser.error(f"no experiment is called {strange.pop()}")
    for name in args.names or experiments:
        with threadpool_limits(1):
            records = pd.DataFrame(experiments[name](args.starmesh, args.data))
        table = records.groupby(["family", "mode", "method"]).mean().unstack(["mode", "method"]).dropna(axis=1)
        table.loc["mean"] = table.mean()
        print(f"{name}\n{table.T.round(1).to_string()}\n", flush=True)


if __name__ == "__main__":
    main()
