import argparse
import time
from pathlib import Path

from . import cg, offline, readings, rings, tlp

EXPERIMENTS = {
    "rings": rings.draw,
    "tlp-tables": tlp.tables,
    "tlp-speed": tlp.speed,
    "tlp-figure": tlp.labels_and_tau,
    "caltech": readings.caltech,
    "read-outs": readings.read_outs,
    "spiral": cg.spiral,
    "eigenvectors": cg.eigenvectors,
    "online": cg.online,
    "structure": cg.structure,
    "outliers": cg.outliers,
    "joining": cg.joining,
    "solvers": offline.solvers,
    "graphlearning": offline.against_graphlearning,
    "scale": offline.scale,
}

parser = argparse.ArgumentParser(description="Rerun both papers, and rewrite the tables and figures in docs/.")
parser.add_argument("data", type=Path, help="the data folder that docs/papers.md describes")
parser.add_argument("--only", nargs="+", choices=EXPERIMENTS, default=list(EXPERIMENTS))
arguments = parser.parse_args()
for name in arguments.only:
    start = time.monotonic()
    try:
        EXPERIMENTS[name](arguments.data)
    except FileNotFoundError as error:
        parser.exit(1, f"{name}: {error}. docs/papers.md says where to get the data.\n")
    print(f"{name}: {time.monotonic() - start:.0f} s")
