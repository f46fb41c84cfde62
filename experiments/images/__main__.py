"""python -m experiments.images DATA STUDY..."""

import argparse
import importlib
from pathlib import Path

from .runner import Runner

STUDIES = {
    "caltech": "accuracy",
    "camvid": "accuracy",
    "agreement": "pytorch",
    "speed": "pytorch",
    "record": "pytorch",
    "memory": "memory",
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the folder with caltech10 and camvid")
parser.add_argument("studies", nargs="+", choices=STUDIES)
parser.add_argument("--binary", type=Path, default=Path("target/release/starmesh"))
parser.add_argument("--work", type=Path, default=Path("target/images"), help="keeps embeddings between runs")
arguments = parser.parse_args()
arguments.work.mkdir(parents=True, exist_ok=True)
for study in arguments.studies:
    # PyTorch is imported only by the studies that use it.
    module = importlib.import_module(f".{STUDIES[study]}", __package__)
    getattr(module, study)(Runner(arguments.binary, arguments.data, arguments.work))
