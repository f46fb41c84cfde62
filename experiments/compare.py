"""Compares the processor time of two builds of `starmesh` on its main paths.

    python experiments/compare.py BEFORE AFTER [--only WORD ...]

Each of the two is a binary, or a commit, which is built with no feature but `eigen` and kept in target/compare.
The two take turns, and the least time of each counts, so a busy machine does little harm. It needs numpy.
"""

import argparse
import filecmp
import json
import resource
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parent.parent
TLP = "label --method tlp --tau 5 --sigma 50"
# Classes alternate in stretches of this many rows.
STRETCH = 500
MARKED_ROWS = (0, 1, STRETCH, STRETCH + 1)

Rows = NDArray[np.float64]


def write_csv(path: Path, rows: Rows) -> None:
    header = ",".join(f"x{column}" for column in range(rows.shape[1]))
    np.savetxt(path, rows, fmt="%.6f", delimiter=",", header=header, comments="")


def write_jsonl(path: Path, rows: Rows) -> None:
    names = [f"x{column}" for column in range(rows.shape[1])]
    with path.open("w") as file:
        file.writelines(json.dumps(dict(zip(names, row, strict=True))) + "\n" for row in rows.round(6).tolist())


def write_npy(path: Path, rows: Rows) -> None:
    np.save(path, rows.astype(np.float32))


WRITERS: dict[str, Callable[[Path, Rows], None]] = {"csv": write_csv, "jsonl": write_jsonl, "npy": write_npy}


@dataclass(frozen=True)
class Job:
    command: str
    kind: str
    rows: int
    columns: int
    # Large values are searched for codes such as -9999.
    level: int = 0

    def __str__(self) -> str:
        return f"{self.kind} {self.rows}x{self.columns} near {self.level}, {self.command}"

    def data(self, folder: Path) -> Path:
        path = folder / f"{self.rows}x{self.columns}-{self.level}.{self.kind}"
        if not path.exists():
            centres = self.level + np.arange(self.rows)[:, None] // STRETCH % 2
            WRITERS[self.kind](path, np.random.default_rng(0).normal(size=(self.rows, self.columns)) + centres)
        return path


JOBS = [
    Job(TLP, "csv", 500_000, 3),
    Job(TLP, "csv", 100_000, 50),
    Job(TLP, "csv", 100_000, 50, level=2000),
    Job(TLP, "csv", 1000, 5000),
    Job(TLP, "jsonl", 100_000, 10),
    Job(TLP, "npy", 500_000, 3),
    Job(TLP, "npy", 100_000, 50),
    Job(TLP, "npy", 2000, 20_000),
    Job(TLP, "npy", 2000, 20_000, level=2000),
    Job(f"{TLP} --format jsonl", "npy", 500_000, 3),
    Job(f"{TLP} --window 20", "npy", 500_000, 3),
    Job("label --method tlp --tau 100 --sigma 5", "npy", 10_000, 50),
    Job("label --method swlp --tau 20 --sigma 5", "npy", 100_000, 50),
    Job("label", "npy", 20_000, 10),
    Job("propagate", "npy", 20_000, 10),
]


def git(*words: str) -> bytes:
    return subprocess.run(["git", *words], cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout


def binary_of(given: str) -> Path:
    if Path(given).is_file():
        return Path(given).resolve()
    commit = git("rev-parse", "--verify", f"{given}^{{commit}}").decode().strip()
    folder = ROOT / "target" / "compare"
    binary = folder / f"starmesh-{commit[:12]}"
    if not binary.exists():
        with tempfile.TemporaryDirectory() as source:
            # Cargo goes by the times of files, so they must be new.
            subprocess.run(["tar", "-xm"], input=git("archive", commit), cwd=source, check=True)
            build = ["cargo", "build", "--release", "--locked", "-p", "starmesh-cli", "--no-default-features"]
            if "eigen" in Path(source, "crates/starmesh-cli/Cargo.toml").read_text():
                build += ["--features", "eigen"]
            subprocess.run([*build, "--target-dir", str(folder)], cwd=source, check=True)
        shutil.copy(folder / "release" / "starmesh", binary)
    return binary


def children_seconds() -> float:
    use = resource.getrusage(resource.RUSAGE_CHILDREN)
    return use.ru_utime + use.ru_stime


def seconds(binary: Path, job: Job, folder: Path, answers: Path) -> float:
    """User and system time together."""
    command = [binary, *job.command.split(), job.data(folder), "--labels", folder / "marks.csv", "-q", "-o", answers]
    start = children_seconds()
    subprocess.run([str(word) for word in command], check=True)
    return children_seconds() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("before")
    parser.add_argument("after")
    parser.add_argument("--only", nargs="+", default=[], metavar="WORD", help="the jobs whose names have all these")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--data", type=Path, help="keep the inputs in this folder, and use those that are there")
    args = parser.parse_args()
    binaries = [binary_of(args.before), binary_of(args.after)]

    with tempfile.TemporaryDirectory() as scratch:
        folder: Path = args.data or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        marks = "".join(f"{row},{'ab'[row // STRETCH]}\n" for row in MARKED_ROWS)
        (folder / "marks.csv").write_text(f"row,label\n{marks}")
        outputs = [Path(scratch, "before"), Path(scratch, "after")]
        print("before s  after s  ratio  output   job")
        for job in (job for job in JOBS if all(word in str(job) for word in args.only)):
            sides = list(zip(binaries, outputs, strict=True))
            runs = [[seconds(binary, job, folder, out) for binary, out in sides] for _ in range(args.repeats)]
            before, after = np.min(runs, axis=0)
            output = "same" if filecmp.cmp(outputs[0], outputs[1], shallow=False) else "differs"
            print(f"{before:8.3f} {after:8.3f} {after / before:6.2f}  {output:8} {job}", flush=True)


if __name__ == "__main__":
    main()
