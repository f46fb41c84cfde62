"""Reads the manual, and runs its examples as a reader would."""

import os
import re
import subprocess
from pathlib import Path

import pandas as pd
from serving import free_port
from studying import bouts

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
# Their commands build the project or rerun its experiments.
FOR_DEVELOPERS = {"architecture", "development", "papers"}
PAGES = sorted({path.stem for path in DOCS.glob("*.md")} - FOR_DEVELOPERS)
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)

# A server runs until the next one starts, as if in another terminal. A refused request is a failure.
PRELUDE = """
stop() { if [ -n "${server:-}" ]; then kill "$server" && wait "$server"; fi; server=; }
trap stop EXIT
curl() { command curl --silent --show-error --fail-with-body --noproxy '*' "$@"; }
starmesh() {
    case $1 in
    serve) ;;
    annotate) set -- "$@" --no-browser ;;
    *) "$BINARY" "$@"; return ;;
    esac
    stop
    "$BINARY" "$@" --listen 127.0.0.1:7827 >&2 &
    server=$!
    until curl http://127.0.0.1:7827/healthz &>/dev/null; do kill -0 "$server"; sleep 0.05; done
}
"""


def blocks(page, language):
    return [code for kind, code in FENCE.findall((DOCS / f"{page}.md").read_text()) if kind == language]


def data_set_of(code):
    """The public data set that a block of commands needs, if any."""
    return next(iter(re.findall(r"\b(skab|mitdb|mice)\b", code)), None)


def script(page, data_set=None):
    return "".join(code for code in blocks(page, "sh") if data_set_of(code) == data_set)


def lay_out(folder, data, data_set):
    """Puts a public data set where the manual has it."""
    if data_set != "mice":
        (folder / data_set).symlink_to((data / data_set).resolve())
        return
    (folder / "mice").mkdir()
    (folder / "marks").mkdir()
    for number, path in enumerate(sorted(data.glob("natural/mousepose/*.csv.gz"))):
        poses = pd.read_csv(path, dtype=str)
        scored = bouts(poses.pop("label"))
        poses.to_csv(folder / "mice" / path.stem, index=False)
        if number < 3:
            marks = pd.DataFrame({"start_row": scored.start, "end_row": scored.stop - 1, "label": scored.label})
            marks.to_csv(folder / "marks" / path.stem, index=False)


def run(commands, binary, folder):
    """Runs commands in a folder that stands for a checkout, and gives their standard output and error together."""
    (folder / "examples").symlink_to(ROOT / "examples")
    commands = (PRELUDE + commands).replace("127.0.0.1:7827", f"127.0.0.1:{free_port()}")
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", commands],
        cwd=folder,
        env=os.environ | {"BINARY": str(binary)},
        check=False,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stdout[-2000:]
    return done.stdout
