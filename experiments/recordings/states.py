"""Measures the states that `starmesh states` finds without marks.

    python -m experiments.recordings.states STARMESH DATA

Each found state is given its commonest true class. The accuracy is the mean of the classes' recalls, over all rows
that have a class. Every third recording of a family, from its second on, was held out while constants were chosen.
"""

import argparse
import io
import itertools
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from .cases import Case, recordings


def found_states(binary: Path, case: Case) -> np.ndarray:
    """Each row's state, or "" if it is in none."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.csv")
        pd.DataFrame(case.rows).add_prefix("x").to_csv(path, index=False, float_format="%.10g")
        done = subprocess.run([binary, "states", path, "--all", "--threads", "1"], capture_output=True, check=True)
    states = np.full(len(case.rows), "", dtype=object)
    for first, last, name in pd.read_csv(io.BytesIO(done.stdout)).to_numpy():
        states[first : last + 1] = name
    return states


def scores(case: Case, states: np.ndarray) -> dict[str, float]:
    rows = pd.DataFrame({"state": states, "truth": case.truth})[case.truth != ""]
    commonest = pd.crosstab(rows.state, rows.truth).drop("", errors="ignore").idxmax(axis=1)
    recalls = (rows.state.map(commonest) == rows.truth).groupby(rows.truth).mean()
    count = len(set(states) - {""})
    return {
        "accuracy": 100 * float(recalls.mean()),
        "classes": len(recalls),
        "states": count,
        "within twice": 100 * (count <= 2 * len(recalls)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("starmesh", type=Path)
    parser.add_argument("data", type=Path)
    args = parser.parse_args()
    records = pd.DataFrame(
        {"family": family, "is_held_out": place % 3 == 1, **scores(case, found_states(args.starmesh, case))}
        for family, cases in itertools.groupby(recordings(args.data), lambda case: case.family)
        for place, case in enumerate(cases)
    )
    is_held_out = records.pop("is_held_out")
    for title, own in {"all": records, "held out": records[is_held_out], "tuned on": records[~is_held_out]}.items():
        table = own.groupby("family").mean()
        table.loc["mean"] = table.mean()
        within = (own["within twice"] > 0).sum()
        print(f"{title}: {within} of {len(own)} within twice the classes\n{table.T.round(1).to_string()}\n")


if __name__ == "__main__":
    main()
