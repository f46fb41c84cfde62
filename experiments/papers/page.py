"""Prints results, and writes those that docs/ shows into it."""

import re
from collections.abc import Iterable, Sequence

import matplotlib
from cycler import cycler
from matplotlib.figure import Figure

from .runner import ROOT

IMAGES, FIGURES = ROOT / "docs" / "img", ROOT / "target" / "papers"
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#56b4e9", "#555555"]
matplotlib.rc("axes", prop_cycle=cycler(color=COLOURS), titlesize=10)
matplotlib.rc("axes.spines", top=False, right=False)
matplotlib.rc("legend", frameon=False)
matplotlib.rc("font", size=9)


def show(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Prints a table, and returns it. Floats are shares, shown in percent."""
    cells = [[f"{100 * cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows]
    first, *rest = [f"| {' | '.join(row)} |\n" for row in [header, *cells]]
    table = "".join([first, "|---" * len(header) + "|\n", *rest])
    print(table)
    return table


def write_table(name: str, header: Sequence[str], rows: Iterable[Sequence[object]], page: str = "papers.md") -> None:
    """Shows a table, and puts it between `<!-- name -->` and `<!-- end -->`."""
    table = show(header, rows)
    path = ROOT / "docs" / page
    pattern = rf"(<!-- {name} -->\n).*?(<!-- end -->)"
    text, found = re.subn(pattern, lambda match: f"{match[1]}\n{table}\n{match[2]}", path.read_text(), flags=re.DOTALL)
    if found != 1:
        raise ValueError(f"{path} needs one place for the table {name}")
    path.write_text(text)


def figure(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), dpi=100, layout="constrained")


def save(drawing: Figure, name: str) -> None:
    FIGURES.mkdir(parents=True, exist_ok=True)
    drawing.savefig(FIGURES / f"{name}.png")
