"""Measures the labelling of recordings that keep their own order and their makers' labels.

    python -m experiments.natural STARMESH DATA [--job J] [--family F] [--seed N] [--forest] [--without PART ...]
    python -m experiments.natural STARMESH DATA --speed

corpus.py says what DATA/natural holds, and jobs.py what each job marks. The figures are in percent:

    rows        the F1 of rows, as the mean of the classes
    bouts       the same for bouts, each found if its intersection over union with an answered one is above a half
    sure        the share of scored answers whose confidence is 0.9 or more
    sure_right  the share of those that are right

A family's figure is the mean of its recordings, and the last line is the mean of the families.

`--without` needs a build that reads the variable STARMESH_WITHOUT. This makes target/tuning/release/starmesh:

    cargo build --release --workspace --bin=starmesh --features=starmesh/tuning --target-dir=target/tuning
"""

import argparse
import re
import time
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from .command import Starmesh
from .corpus import Recording, families, read_family
from .forest import forest
from .jobs import JOBS, Job, with_few_marks
from .task import Method

ENGINE = Path(__file__).parents[2] / "crates/starmesh/src"

Corpus = dict[str, list[Recording]]


def parts() -> list[str]:
    """Those that the engine can leave out. It ignores any other name."""
    sources = (path.read_text(encoding="utf-8") for path in ENGINE.rglob("*.rs"))
    return sorted({part for source in sources for part in re.findall(r'\buses\("([^"]+)"\)', source)})


def accuracy(job: Job, method: Method, corpus: Corpus, seed: int) -> str:
    records = [{"family": name, **figures} for name, family in corpus.items() for figures in job(method, family, seed)]
    if not records:
        return "suits none of these recordings"
    table = pd.DataFrame(records).groupby("family").mean()
    table.loc["mean"] = table.mean()
    return table.round(1).to_string()


def speed(starmesh: Starmesh, corpus: Corpus, seed: int) -> str:
    """Seconds of processor time on one thread. The forest's leave out starting, reading and writing."""
    records = []
    for name, family in corpus.items():
        for recording in family:
            task = with_few_marks(recording, seed)
            before = time.process_time()
            forest(task)
            rival = time.process_time() - before
            records.append(
                {"family": name, "rows": len(task.table), "starmesh": starmesh.seconds(task), "forest": rival}
            )
    table = pd.DataFrame(records).groupby("family").sum()
    table.loc["total"] = table.sum()
    return table.assign(ratio=table.forest / table.starmesh).astype({"rows": int}).round(2).to_string()


def check_without(parser: argparse.ArgumentParser, args: argparse.Namespace) -> None:
    if args.without and args.forest:
        parser.error("--without does not apply to --forest")
    # Any other release build has the variable's name optimised away, and would quietly keep every part.
    if args.without and b"STARMESH_WITHOUT" not in args.starmesh.read_bytes():
        parser.error("--without needs a build with the feature starmesh/tuning; see --help")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("starmesh", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--job", action="append", choices=JOBS, help="may be repeated; all by default")
    parser.add_argument("--family", action="append", help="may be repeated; all by default")
    parser.add_argument("--seed", type=int, default=0, help="draws the marks of few, events and mend")
    parser.add_argument("--forest", action="store_true", help="score a random forest instead")
    parser.add_argument(
        "--without", action="extend", nargs="+", default=[], choices=parts(), metavar="PART", help="%(choices)s"
    )
    parser.add_argument("--speed", action="store_true", help="time starmesh and the forest on the job few")
    args = parser.parse_args()
    known = [folder.name for folder in families(args.data)]
    if not known:
        parser.error(f"{args.data / 'natural'} holds no families")
    if unknown := set(args.family or ()) - set(known):
        parser.error(f"no family is called {unknown.pop()}; there are {', '.join(known)}")
    if args.speed and (args.job or args.forest):
        parser.error("--speed takes neither --job nor --forest")
    check_without(parser, args)
    return args


def main() -> None:
    args = arguments()
    folders = [folder for folder in families(args.data) if not args.family or folder.name in args.family]
    corpus = {folder.name: list(read_family(folder)) for folder in folders}
    starmesh = Starmesh(args.starmesh, args.without)
    with threadpool_limits(1):
        if args.speed:
            print(f"seconds of processor time\n{speed(starmesh, corpus, args.seed)}")
            return
        for name in args.job or JOBS:
            print(
                f"{name}\n{accuracy(JOBS[name], forest if args.forest else starmesh, corpus, args.seed)}\n", flush=True
            )


if __name__ == "__main__":
    main()
