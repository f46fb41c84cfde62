"""Accuracy against the number of marks, when they go where the page proposes and when they go at random.

    python experiments/page_effort.py target/release/starmesh DATA/recordings

DATA/recordings has a folder for each family, with `NAME.csv.gz`, whose column `label` is the truth, and
`NAME.marks.csv`. A run starts from those marks, or with `--start first` from only the first of them.

A scripted user is shown a stretch, and marks the longest part of it that has one true class. If no part has one,
it takes the next proposal, or draws again. Random stretches are as long as the median mark, as proposed ones are
at most, and overlap no mark. The figure is balanced accuracy on the rows that have a class and no first mark.
"""

import argparse
import io
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import requests

Mark = dict[str, Any]
Stretch = tuple[int, int]


class Recording:
    def __init__(self, http: requests.Session, server: str, path: Path) -> None:
        frame = pd.read_csv(path, dtype=str, keep_default_na=False)
        self.truth = frame.pop("label").to_numpy(str)
        marks = pd.read_csv(str(path).removesuffix(".csv.gz") + ".marks.csv", dtype={"label": str})
        self.given: list[Mark] = marks.set_axis(["first", "last", "label"], axis=1).to_dict("records")
        name = http.post(f"{server}v1/recordings", files={"file": ("r.csv", frame.to_csv(index=False))}).json()["name"]
        self.http, self.url, self.page_url = http, f"{server}v1/recordings/{name}", f"{server}page/recordings/{name}"

    def answers(self, marks: list[Mark]) -> np.ndarray:
        self.http.patch(self.url, json={"marks": marks}).raise_for_status()
        segments = pd.read_csv(io.StringIO(self.http.get(f"{self.url}/downloads/segments").text), dtype={"class": str})
        answers = np.full(len(self.truth), "", object)
        for first, last, name in segments[["start_row", "end_row", "class"]].itertuples(index=False):
            answers[first : last + 1] = name
        return answers

    def proposed(self, _: list[Mark]) -> Iterator[Stretch]:
        return ((look["first"], look["last"]) for look in self.http.get(f"{self.page_url}/looks").json()["looks"])

    def at_random(self, seed: int) -> Callable[[list[Mark]], Iterator[Stretch]]:
        noise = np.random.default_rng(seed)

        def draw(marks: list[Mark]) -> Iterator[Stretch]:
            length = sorted(mark["last"] + 1 - mark["first"] for mark in marks)[len(marks) // 2]
            for first in noise.integers(0, len(self.truth) - length + 1, 1000).tolist():
                if all(first + length <= mark["first"] or mark["last"] < first for mark in marks):
                    yield first, first + length - 1

        return draw

    def true_mark(self, first: int, last: int) -> Mark | None:
        truth = self.truth[first : last + 1]
        edges = np.flatnonzero(np.r_[True, truth[1:] != truth[:-1], True]).tolist()
        runs = [(start, end) for start, end in pairwise(edges) if truth[start]]
        if not runs:
            return None
        start, end = max(runs, key=lambda run: run[1] - run[0])
        return {"first": first + start, "last": first + end - 1, "label": str(truth[start])}

    def curve(self, marks: list[Mark], choose: Callable[[list[Mark]], Iterator[Stretch]], steps: int) -> list[float]:
        is_scored = self.truth != ""
        for mark in marks:
            is_scored[mark["first"] : mark["last"] + 1] = False
        truth, scores = self.truth[is_scored], []
        for step in range(steps + 1):
            if step:
                possible = filter(None, (self.true_mark(*stretch) for stretch in choose(marks)))
                marks = [*marks, *islice(possible, 1)]
            answers = self.answers(marks)[is_scored]
            scores.append(100 * float(np.mean([(answers[truth == name] == name).mean() for name in set(truth)])))
        return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--start", choices=["given", "first"], default="given")
    parser.add_argument("--marks", type=int, default=8, help="how many to add")
    parser.add_argument("--seeds", type=int, default=3, help="of the random places")
    parser.add_argument("--each", type=int, help="take only this many recordings of each family")
    args = parser.parse_args()
    http, curves = requests.Session(), []
    http.trust_env = False
    with tempfile.TemporaryDirectory() as store:
        command = [args.binary, "annotate", "--data", store, "--listen", "127.0.0.1:0"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                assert process.stderr
                server = process.stderr.readline().split()[1]
                for family in sorted(path for path in args.folder.iterdir() if path.is_dir()):
                    for path in sorted(family.glob("*.csv.gz"))[: args.each]:
                        recording = Recording(http, server, path)
                        start = recording.given if args.start == "given" else recording.given[:1]
                        ways = [("random", recording.at_random(seed)) for seed in range(args.seeds)]
                        for way, choose in [("proposed", recording.proposed), *ways]:
                            curves.append([family.name, way, *recording.curve(start, choose, args.marks)])
                        http.delete(recording.url)
            finally:
                process.kill()
    families = pd.DataFrame(curves, columns=["family", "way", *range(args.marks + 1)]).groupby(["family", "way"]).mean()
    print(
        f"{families.round(1).to_string()}\n\nmean of the families\n{families.groupby('way').mean().round(1).to_string()}"
    )


if __name__ == "__main__":
    main()
