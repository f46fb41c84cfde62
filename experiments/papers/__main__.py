import argparse
import time
from pathlib import Path

from . import cg, offline, read_outs, rings, tlp

EXPERIMENTS = {
    "rings": rings.draw,
    "tlp-tables": tlp.tables,
    "tlp-gaps": tlp.gaps,
    "tlp-speed": tlp.speed,
    "tlp-figure": tlp.labels_and_tau,
    "read-outs": read_outs.compare,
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

parser = argparse.ArgumentParser(description="Rerun both papers: print the tables, and draw in target/papers.")
parser.add_argument("data", type=Path, help="the data folder that experiments/README.md describes")
parser.add_argument("--only", nargs="+", choices=EXPERIMENTS, default=list(EXPERIMENTS))
arguments = parser.parse_args()
for name in arguments.only:
    start = time.monotonic()
    try:
        EXPERIMENTS[name](arguments.data)
    except FileNotFoundError as error:
        parser.exit(1, f"{name}: {error}. experiments/README.md says where to get the data.\n")
    print(f"{name}: {time.monotonic() - start:.0f} s")
