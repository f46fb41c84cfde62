"""Which files a study names as unlike its marks, among ordinary ones and some that do not belong."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..natural.corpus import Recording
from ..natural.scores import Figures
from .folders import Starmesh
from .transfer import MARKINGS, share_classes


def strangers(like: Recording, sounds: Sequence[Recording]) -> dict[str, list[Recording]]:
    """Recordings with the columns of another, by what is wrong with them. `sounds` are of other families."""
    table, random = like.table, np.random.default_rng(0)
    if like.rate:
        hiss = pd.DataFrame({"sound": random.integers(-1, 2, len(table), dtype="int16")})
        return {"dead": [replace(like, name="dead", table=hiss)], "other sound": list(sounds)}
    noise = random.normal(size=table.shape) * table.std().to_numpy()
    liveliest = (table.diff().abs() > 0).mean().idxmax()
    return {
        "dead": [
            replace(like, name="dead", table=table.mean().to_numpy() + pd.DataFrame(noise / 1000, None, table.columns))
        ],
        "one dead": [replace(like, name="one-dead", table=table.assign(**{liveliest: table[liveliest].median()}))],
    }


def named(notices: str) -> list[str]:
    """The least like first."""
    listed = re.search(r"unlike the marked files[^:]*: (.*?);", notices)
    return re.sub(r" \(.*?\)", "", listed[1]).split(", ") if listed else []


def shares_named(starmesh: Starmesh, family: Sequence[Recording], sounds: Sequence[Recording]) -> Iterator[Figures]:
    """Each recording has three marks a class in turn. A stranger counts only if no ordinary file is named before it."""
    for marked in family:
        if ordinary := [other for other in family if share_classes(marked, other)]:
            kinds = strangers(ordinary[0], sounds)
            others = [*ordinary, *(stranger for kind in kinds.values() for stranger in kind)]
            names = named(starmesh.run("propagate", [(marked, MARKINGS["few"](marked))], others, "--no-rows").stderr)
            places = [names.index(own.name) for own in ordinary if own.name in names]
            first = names[: min(places, default=len(names))]
            shares = {kind: 100 * np.mean([own.name in first for own in all]) for kind, all in kinds.items() if all}
            yield {"ordinary": 100 * len(places) / len(ordinary), **shares}
