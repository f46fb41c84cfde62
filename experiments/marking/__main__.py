"""Measures the proposals, the flags and the accuracy's interval, with a simulated user.

    cargo build --release --workspace --bin marking-probe
    python -m experiments.marking target/release/marking-probe DATA [--job J] [--family F] [--seeds N]

experiments/natural/corpus.py says what DATA/natural holds. The figures are in percent.

The job `effort` starts from one mark a class, and adds 15 where they are proposed, or at random rows.

    proposed, random   the F1 of rows, as the mean of the classes, on the rows that neither way marked
    gain, gain_on_all  their difference; and that on all rows, where a marked one is right

It then checks the answers at the start and at either end.

    holds_N            how often the interval holds the true accuracy after N checks
    width, width_of    its width after 40, by `Accuracy::among` and by `Accuracy::of`
    checked            the share of the recording that 40 checks take

The job `flags` marks three bouts a class. `study_flags` marks one a class in each of three recordings.

    right              the share of the marks that are flagged, when all are right
    wrong, beside      how often one that was given another class is flagged; and the share of the others then

A family's figure is the mean of its recordings, and `all` is the mean of the families. `untuned` leaves out the
first two recordings of each family, on which the constants were chosen.
"""

import argparse
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from ..natural.corpus import Recording, families, read_family
from ..natural.marking import draw
from ..natural.scores import Figures
from .measures import coverage, flags, gain
from .probe import Probe, started
from .user import follow_proposals, mark_at_random

ADDED = 15
#: For each seed, the times that random marks are tried, and that a slip is planted.
RANDOM_RUNS = 3
SLIPS = 5
TUNED = 2

#: Each names the table that it belongs in.
Records = Iterator[tuple[str, Figures]]


def generator(recording: Recording, seed: int) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(recording.name.encode()), 1])


def effort(probe: Probe, family: list[Recording], place: int, seed: int) -> Records:
    recording, random = family[place], generator(family[place], seed)
    start = probe.label(recording, draw(recording, 1, seed))
    proposed = follow_proposals(probe, recording, start, ADDED)
    others = [mark_at_random(probe, recording, start, ADDED, random) for _ in range(RANDOM_RUNS)]
    yield from (("proposals", gain(recording.truth, proposed, other)) for other in others)
    for labelled in (start, proposed, others[0]):
        records = coverage(probe, recording.truth, labelled, int(random.integers(2**32)))
        yield from (("accuracy", figures) for figures in records)
    yield "flags after the proposals", flags(probe, [(recording, proposed.marks)], random)


def lone_flags(probe: Probe, family: list[Recording], place: int, seed: int) -> Records:
    recording, random = family[place], generator(family[place], seed)
    for turn in range(SLIPS):
        yield "flags", flags(probe, [(recording, draw(recording, 3, SLIPS * seed + turn))], random)


def study_flags(probe: Probe, family: list[Recording], place: int, seed: int) -> Records:
    first, random = family[place], generator(family[place], seed)
    turned = family[place:] + family[:place]
    alike = [own for own in turned if own.classes == first.classes and list(own.table) == list(first.table)][:3]
    for turn in range(SLIPS if len(alike) == 3 else 0):
        yield "flags in a study", flags(probe, [(own, draw(own, 1, SLIPS * seed + turn)) for own in alike], random)


JOBS = {"effort": effort, "flags": lone_flags, "study_flags": study_flags}


def summary(records: pd.DataFrame) -> str:
    recordings = records.dropna(axis=1, how="all").groupby(["family", "place"]).mean()
    table = recordings.groupby("family").mean()
    table.loc["all"] = table.mean()
    table.loc["untuned"] = recordings.query(f"place >= {TUNED}").groupby("family").mean().mean()
    return table.round(1).to_string()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("probe", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--job", action="append", choices=JOBS, help="may be repeated; all by default")
    parser.add_argument("--family", action="append", help="may be repeated; all by default")
    parser.add_argument("--seeds", type=int, default=1, help="how often each recording is marked afresh")
    parser.add_argument("--tuning", action="store_true", help="take only the first two recordings of each family")
    args = parser.parse_args()
    folders = [folder for folder in families(args.data) if not args.family or folder.name in args.family]
    if not folders:
        parser.error(f"{args.data / 'natural'} holds no such family")
    corpus = {folder.name: list(read_family(folder)) for folder in folders}
    with started(args.probe) as probe:
        for job in args.job or JOBS:
            records = pd.DataFrame(
                {"table": table, "family": name, "place": place, **figures}
                for name, family in corpus.items()
                for place in range(len(family))[: TUNED if args.tuning else None]
                for seed in range(args.seeds)
                for table, figures in JOBS[job](probe, family, place, seed)
            )
            for table, own in records.groupby("table", sort=False) if len(records) else ():
                print(f"{table}\n{summary(own.drop(columns='table'))}\n", flush=True)


if __name__ == "__main__":
    main()
