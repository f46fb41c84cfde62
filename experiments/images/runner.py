"""Runs the command, and keeps what is slow to make."""

import json
import subprocess
import tarfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MODELS = ["resnet18", "dinov2-small"]


@dataclass
class Runner:
    binary: Path
    data: Path
    work: Path

    def run(self, *args: object) -> str:
        return subprocess.run(
            [self.binary, *map(str, args), "--quiet"], check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    def embedded(self, source: Path, model: str, *flags: str) -> Path:
        path = self.work / f"{source.stem}-{model}{''.join(flags)}.parquet"
        if not path.exists():
            self.run("embed", source, "--embed", model, *flags, "-o", path)
        return path

    def evaluate(self, *args: object) -> dict[str, Any]:
        """Each method's balanced accuracy, from 0 to 100."""
        methods = json.loads(self.run("eval", *args, "--methods", "auto,propagate", "--json"))["methods"]
        return {each["method"]: round(100 * each["balanced_accuracy"], 1) for each in methods}

    def caltech(self) -> Path:
        folder = self.work / "caltech"
        if not folder.exists():
            with tarfile.open(self.data / "caltech10/images.tar.gz") as archive:
                archive.extractall(folder, filter="data")
        return folder
