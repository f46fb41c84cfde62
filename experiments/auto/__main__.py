"""Measures the default method's accuracy, questions, confidence, robustness and speed.

    python -m experiments.auto DATA [accuracy] [parts] [asking] [confidence] [damage] [slips] [speed] [classes]
        [endurance]

experiments/README.md says what DATA holds. Scores are balanced accuracy in percent, over the rows whose label was not shown.
An asked row counts, since it is answered before its label comes.
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from .streams import FEEDBACK, STATIC, Stream, drift, feedback, moving, signal, static, table, unasked

# No label is similar to anything at this width, so each row takes the nearest one's class.
NEAREST_LABEL = ("method=lolp", "sigma=1e-30")
EXPERTS = ("nearest", "recent", "latest", "state", "linear", "rarity", "drift")
# The change to the learner's constants that leaves out each part.
PARTS = {
    "the lens": "widest_lens=0",
    "balancing the classes": "balance=0 evenness=0",
    "evening their shares": "evenness=0",
    "measuring order": "order=0",
    "doubting labels": "least_trust=1",
    "the stacker": "prior_variance=1e-9",
    "steps between windows": "step_share=0",
    "expert graph": "without=graph nearest_shuffled=2",
    **{f"expert {name}": f"without={name}" for name in EXPERTS},
}


def streams(data: Path, names: tuple[str, ...], seeds: int) -> Iterator[tuple[Stream, np.random.Generator]]:
    for name in names:
        for seed in range(seeds):
            random = np.random.default_rng(seed)
            yield table(data, name, random), random


def every_stream(args: argparse.Namespace) -> Iterator[tuple[str, Stream]]:
    for kind in (static, signal, drift, unasked, feedback, moving):
        # The drifting streams draw nothing at random.
        for seed in range(1 if kind in (drift, unasked) else args.seeds):
            yield from ((kind.__name__, stream) for stream in kind(args.data, np.random.default_rng(seed)))


def accuracy(args: argparse.Namespace) -> Iterator[dict[str, object]]:
    for kind, stream in every_stream(args):
        plain = replace(stream, options=()) if kind == "drift" else stream
        runs = {"auto": stream.run(), "nearest_label": plain.run(*NEAREST_LABEL)}
        yield {"name": f"{kind} {stream.name}", **{name: stream.score(answers) for name, answers in runs.items()}}


def parts(args: argparse.Namespace) -> Iterator[dict[str, object]]:
    """The change in each kind's score without each part, or with each `--tuning`."""
    changes = {tuning: tuning for tuning in args.tuning} or PARTS
    scores = []
    for kind, stream in every_stream(args):
        whole = stream.score(stream.run())
        for part, tuning in changes.items():
            scores.append((part, kind, stream.name, stream.score(stream.run(tuning=tuning)) - whole))
    table = pd.DataFrame(scores, columns=["part", "kind", "data", "change"])
    by_data = table.groupby(["part", "kind", "data"], sort=False).change.mean()
    for (part, kind), change in by_data.groupby(["part", "kind"], sort=False).mean().items():
        yield {"name": part, kind: change}


def asking(args: argparse.Namespace) -> Iterator[dict[str, object]]:
    for stream, random in streams(args.data, STATIC + FEEDBACK, args.seeds):
        answers = stream.run("ask=0.005" if stream.name in STATIC else "ask=0.01")
        chance = stream.with_random_labels(int(answers.ask.sum()), random)
        yield {"name": stream.name, "asked": stream.score(answers), "random": chance.score(chance.run())}


def confidence(args: argparse.Namespace) -> Iterator[dict[str, object]]:
    for stream, _ in streams(args.data, STATIC, args.seeds):
        answers = stream.run()
        answers = answers.assign(wrong=100 * (answers.prediction != stream.truth))[~stream.shown]
        surer = answers.nlargest(len(answers) // 2, "confidence")
        errors = {"error": answers.wrong.mean(), "error_of_surer_half": surer.wrong.mean()}
        yield {"name": stream.name, **errors, "confidence": 100 * answers.confidence.mean()}


def damage(args: argparse.Namespace) -> Iterator[dict[str, object]]:
    """With 1% of the rows labelled: a row a million spreads out, a column times 1,000, or a label in ten wrong."""
    for stream, random in streams(args.data, STATIC + FEEDBACK, args.seeds):
        stream = stream.with_random_labels(len(stream.rows) // 100, random)
        rows = stream.rows.copy()
        rows[200] += 1e6 * rows.std(0)
        units = np.where(np.arange(rows.shape[1]) == rows.shape[1] // 2, 1000, 1)
        runs = {
            "clean": stream,
            "spike": replace(stream, rows=rows),
            "other_unit": replace(stream, rows=stream.rows * units),
            "wrong_labels": stream.with_slips(random),
        }
        yield {"name": stream.name, **{kind: stream.score(run.run()) for kind, run in runs.items()}}


def slips(args: argparse.Namespace) -> Iterator[dict[str, object]]:
    """The feedback streams with right labels, and with one in ten wrong."""
    for seed in range(args.seeds):
        random = np.random.default_rng(seed)
        for stream in feedback(args.data, random):
            clean, wrong = stream.score(stream.run()), stream.score(stream.with_slips(random).run())
            yield {"name": stream.name, "clean": clean, "wrong_labels": wrong, "cost": clean - wrong}


def speed(args: argparse.Namespace) -> Iterator[dict[str, object]]:
    """Microseconds to answer and learn from a row, beside River's 1-NN predicting from the labels: best of five."""
    from river import neighbors

    for stream, _ in streams(args.data, ("usps", "optdigits"), args.seeds):
        peer = neighbors.KNNClassifier(n_neighbors=1, engine=neighbors.LazySearch(window_size=1000))
        rows = [dict(enumerate(row)) for row in stream.rows[:2000].tolist()]
        for index in np.flatnonzero(stream.shown):
            peer.learn_one(rows[index], int(stream.truth[index]))
        turns = []
        for _ in range(5):
            start = time.perf_counter()
            for row in rows:
                peer.predict_one(row)
            river = 1e6 * (time.perf_counter() - start) / len(rows)
            us = stream.run().us
            turns.append({"us": us.mean(), "river_us": river, "us_99.9": us.quantile(0.999)})
        yield {"name": stream.name, **pd.DataFrame(turns).min()}


def classes(args: argparse.Namespace) -> Iterator[dict[str, object]]:
    """Microseconds for each of 2,000 labels, and then for each of 2,000 rows, in clusters of 16 columns."""
    random = np.random.default_rng(0)
    for count in (10, 1000):
        truth = np.arange(4000) % count
        rows = 5 * random.random((count, 16))[truth] + random.random((4000, 16))
        us = Stream("clusters", rows, truth, np.arange(4000) < 2000).run().us
        yield {"name": count, "label_us": us[:2000].mean(), "row_us": us[2000:].mean()}


def endurance(args: argparse.Namespace) -> Iterator[dict[str, object]]:
    """usps again and again with fresh noise, 2% labelled, reported by tenths."""
    for stream, random in streams(args.data, ("usps",), 1):
        answers = stream.with_random_labels(len(stream.rows) // 50, random).run(rows=args.rows)
        size = answers.attrs["state_bytes"] / 1e6
        for tenth, us in enumerate(np.array_split(answers.us.to_numpy(), 10)):
            times = {"median_us": np.median(us), "us": us.mean(), "us_99.9": np.quantile(us, 0.999)}
            yield {"name": tenth, **times, "final_state_mb": size}


def main() -> None:
    every = accuracy, parts, asking, confidence, damage, slips, speed, classes, endurance
    studies = {study.__name__: study for study in every}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("studies", nargs="+", choices=studies)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--rows", type=int, default=10_000_000, help="for endurance")
    parser.add_argument("--tuning", action="append", default=[], help="for parts: changes to try, as 'leak=0.01'")
    args = parser.parse_args()
    for name in args.studies:
        results = pd.DataFrame(studies[name](args)).groupby("name", sort=False).mean()
        results.loc["mean"] = results.mean()
        print(name, results.round(2).to_string(), "", sep="\n", flush=True)


if __name__ == "__main__":
    main()
