"""Measures studies on the families of DATA/natural whose recordings share their classes.

    python -m experiments.studies STARMESH DATA transfer [--forest plain|rescaled] [--without PART ...]
    python -m experiments.studies STARMESH DATA unlike|leave-out|speed

    transfer    each recording is marked in turn, and the others are scored, as in experiments.natural
    unlike      the percentage of files that the notice names
    leave-out   the most points by which `eval --leave-out` differs from the same done by hand
    speed       100 and 1,000 one-minute files of each family of sound

`--without` needs the build that `python -m experiments.natural --help` describes.
"""

import argparse
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import pandas as pd

from ..natural.__main__ import Corpus, check_without, parts
from ..natural.corpus import families, read_family
from ..natural.scores import Figures
from .folders import Starmesh
from .leave_out import differences
from .rival import forest
from .speed import season
from .strangers import shares_named
from .transfer import MARKINGS, transfers


def by_family(corpus: Corpus, measure: Callable[[str], Iterable[Figures]], how: str = "mean") -> str:
    records = [{"family": name, **figures} for name in corpus for figures in measure(name)]
    table = pd.DataFrame(records).groupby("family").agg(how)
    table.loc[how] = table.agg(how)
    return table.round(1).to_string()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("starmesh", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("measure", choices=["transfer", "unlike", "leave-out", "speed"])
    parser.add_argument("--family", action="append", help="may be repeated; all by default")
    parser.add_argument("--forest", choices=["plain", "rescaled"], help="score a random forest instead")
    parser.add_argument("--without", action="extend", nargs="+", default=[], choices=parts(), metavar="PART")
    args = parser.parse_args()
    check_without(parser, args)
    folders = [folder for folder in families(args.data) if not args.family or folder.name in args.family]
    if not folders:
        parser.error(f"{args.data / 'natural'} holds no such family")
    corpus = {folder.name: list(read_family(folder)) for folder in folders}
    sounds = {name: family for name, family in corpus.items() if family[0].rate}
    starmesh = Starmesh(args.starmesh, args.without)

    def unlike(name: str) -> Iterable[Figures]:
        return shares_named(starmesh, corpus[name], [own[0] for other, own in sounds.items() if other != name])

    if args.measure == "transfer":
        method = partial(forest, rescales=args.forest == "rescaled") if args.forest else starmesh
        for marking in MARKINGS:
            table = by_family(corpus, lambda name, marking=marking: transfers(method, corpus[name], marking))
            print(f"{marking}\n{table}\n", flush=True)
    elif args.measure == "unlike":
        print(by_family(corpus, unlike))
    elif args.measure == "leave-out":
        print(by_family(corpus, lambda name: differences(starmesh, corpus[name]), "max"))
    else:
        runs = {(name, files): season(args.starmesh, sounds[name], files) for name in sounds for files in (100, 1000)}
        print(pd.DataFrame(runs).T.round(1).to_string())


if __name__ == "__main__":
    main()
