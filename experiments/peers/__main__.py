"""Compares starmesh with other tools, for docs/benchmarks.md: python -m experiments.peers DATA (Linux)."""

import argparse
import multiprocessing
import resource
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from sklearn.metrics import balanced_accuracy_score
from threadpoolctl import threadpool_limits

from .learners import TOOLS
from .streams import Classes, Stream, streams


def measure(tool: int, setting: int, stream: Stream, truth: Classes) -> dict[str, float]:
    warnings.simplefilter("ignore")
    TOOLS[tool].prepare()
    memory, start = psutil.Process().memory_info().rss, time.process_time()
    predictions = TOOLS[tool].settings[setting](stream)
    seconds = time.process_time() - start
    growth = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - memory
    hidden, found = stream.labels < 0, np.array([-1 if each is None else each for each in predictions])
    accuracy = 100 * balanced_accuracy_score(truth[hidden], found[hidden])
    unanswered = 100 * float(np.mean(found[hidden] < 0))
    return {"accuracy": accuracy, "unanswered": unanswered, "us": 1e6 * seconds / len(truth), "MB": growth / 1e6}


def run(folder: Path, seed: int) -> pd.DataFrame:
    """Each tool's most accurate setting on each stream. Every run has a process of its own."""
    # Idle BLAS threads spin, which would count as processor time. Setting this after a fork would start new ones.
    threadpool_limits(1)
    results = []
    for stream, truth in streams(folder, seed):
        for number, tool in enumerate(TOOLS):
            tries = []
            for setting in range(len(tool.settings)):
                with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
                    tries.append(pool.submit(measure, number, setting, stream, truth).result())
            best = max(tries, key=lambda found: found["accuracy"])
            results.append({"stream": stream.name, "tool": tool.name, **best})
            print(stream.name, tool.name, [round(found["accuracy"], 1) for found in tries], best, file=sys.stderr)
    return pd.DataFrame(results)


def print_table(results: pd.DataFrame) -> None:
    names, best = list(results["stream"].unique()), results.groupby("stream")["accuracy"].max().round(1)
    print("| tool |", " | ".join(names), "| mean | µs a row | MB |")
    print("|---|" + "--:|" * (len(names) + 3))
    for tool, own in results.groupby("tool", sort=False):
        scores = zip(own["stream"], own["accuracy"].round(1), strict=True)
        cells = [f"**{score}**" if score == best[name] else f"{score}" for name, score in scores]
        totals = [f"{own['accuracy'].mean():.1f}", f"{own['us'].median():,.0f}", f"{own['MB'].max():.0f}"]
        print("|", " | ".join([str(tool), *cells, *totals]), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print_table(run(arguments.data, arguments.seed))


if __name__ == "__main__":
    main()
