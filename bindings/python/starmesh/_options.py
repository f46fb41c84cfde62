"""The model's options. Their defaults, ranges and help are the library's; only their types are repeated here."""

import textwrap
from collections.abc import Callable, Mapping
from typing import Any, Literal, TypedDict

from starmesh import _core

CATALOGUE = {option["name"]: option for option in _core.catalogue()}

_PARSERS: dict[str, Callable[[str], object]] = {"bool": "true".__eq__, "int": int, "float": float, "str": str}


class PointOptions(TypedDict, total=False):
    """The options that turn rows into points, points into a graph, and answers into events."""

    neighbours: int | None
    sigma: float | None
    window: int | str | None
    hop: int | str | None
    window_features: Literal["bands", "raw", "differences"] | None
    scale: bool | None
    unit_length: bool | None
    min_confidence: float | None
    hold: int | str | None
    unknown: Any
    false_alarms: float | None


class Options(PointOptions, total=False):
    """The options of `Model`, for type checkers. None stands for the default."""

    method: Literal["auto", "tlp", "swlp", "lolp", "qlp", "ilp", "cg"] | None
    memory: float | None
    drift: bool | None
    ask: float | None
    tau: int | None
    join: Literal["labels", "window"] | None
    half_life: float | None
    read_out: Literal["harmonic", "mass"] | None
    freeze: bool | None
    recent: int | None


def to_texts(options: Mapping[str, object]) -> dict[str, str]:
    return {name: str(value) for name, value in options.items() if value is not None or name not in CATALOGUE}


def from_texts(texts: list[tuple[str, str]]) -> dict[str, Any]:
    def parse(name: str, text: str) -> object:
        option = CATALOGUE[name]
        return text if option["takes_text"] and not text.isdecimal() else _PARSERS[option["kind"]](text)

    return {name: parse(name, text) for name, text in texts}


def describe() -> str:
    """The options as entries of a docstring's Parameters section."""
    lines = []
    for name, option in CATALOGUE.items():
        kind = ", ".join(map(repr, option["choices"])) or option["kind"]
        if option["takes_text"]:
            kind = ", ".join(["int", "a time such as '2s'", *map(repr, option["choices"])])
        default = option["default"] and f", default {from_texts([(name, option['default'])])[name]!r}"
        methods = option["methods"]
        users = "" if methods == CATALOGUE["method"]["methods"] else f" For {', '.join(methods)}."
        lines.append(f"{name} : {kind}{default or ''}")
        lines += textwrap.wrap(option["help"] + users, 100, initial_indent="    ", subsequent_indent="    ")
    return "\n".join(lines) + "\n"
