"""Classes are text to the core. This keeps the values that the texts stand for."""

import json
import sys
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

import numpy as np

from starmesh import _core

_REBUILD: dict[str, Callable[[str], object]] = {"int": int, "float": float, "bool": "True".__eq__}


def plain(value: Any) -> Any:
    """A NumPy number or string as Python's own."""
    return value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value


def text_of(value: Any) -> str:
    """Bytes, as SciPy's ARFF reader and HDF5 give them, stand for the text that they spell."""
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(plain(value))


def is_missing(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    if value is None or (pandas is not None and value is pandas.NA):
        return True
    return bool(value != value)  # noqa: PLR0124 (true of NaN and NaT in every type)


def label_text(label: Any, unlabelled: Iterable[str]) -> str | None:
    """The text of a label's class, or None if it says that there is no class."""
    try:
        hash(label)
    except TypeError:
        raise TypeError(f"a label must be a single value, such as a string or a number, not {label!r}") from None
    if is_missing(label):
        return None
    text = text_of(label)
    if not text.isprintable() and (visible := _core.visible_class(text)) is not None:
        text = visible
    if _core.is_unlabelled(text) or any(_core.same_class(text, mark) for mark in unlabelled):
        return None
    return text


def class_text(label: Any, unlabelled: Iterable[str]) -> str:
    """`label_text` for a label that must have a class."""
    if (text := label_text(label, unlabelled)) is None:
        raise ValueError(f"this needs a class, and {label!r} means unlabelled")
    return text


def key_text(key: Any) -> str | None:
    """A key as the command line would read it. A column of whole numbers that turned to floats keeps its keys."""
    if type(key) is str:
        return key
    if is_missing(key):
        return None
    key = plain(key)
    return text_of(int(key) if isinstance(key, float) and key.is_integer() else key)


def check_class_count(texts: Collection[str]) -> None:
    """Refuses too many classes at once. The core would first learn from every row up to the one too many."""
    if len(texts) <= _core.MAX_CLASSES:
        return
    distinct: list[str] = []
    for text in texts:
        if not any(_core.same_class(text, other) for other in distinct):
            distinct.append(text)
        if len(distinct) > _core.MAX_CLASSES:
            raise ValueError(
                f"the labels have {len(texts)} different values, but a model holds at most {_core.MAX_CLASSES} "
                "classes; pass classes, not measurements or ids"
            )


class Classes(dict[str, Any]):
    """Each class's value as first given, by its text. A class that no value was given for is its text."""

    unknown: str | None = None
    """The text of the prediction for rows that fit no class, if the model has the option."""

    def __missing__(self, text: str) -> Any:
        return next((value for spelling, value in self.items() if _core.same_class(spelling, text)), text)

    def add(self, text: str, value: Any) -> None:
        if text not in self:
            earlier = self[text]
            self[text] = plain(value) if earlier is text else earlier

    def like(self, values: Mapping[str, Any]) -> "Classes":
        classes = Classes(values)
        classes.unknown = self.unknown
        return classes

    def among(self, texts: Collection[str]) -> "Classes":
        """A copy for a model that has only these classes left. Answers already given keep the original."""
        return self.like({text: self[text] for text in [*texts, *filter(None, [self.unknown])]})

    def to_bytes(self) -> bytes:
        """What a snapshot can say of the values: which of them are numbers or booleans."""
        kinds = {text: type(value).__name__ for text, value in self.items() if text == str(value)}
        return json.dumps({"types": {text: kind for text, kind in kinds.items() if kind in _REBUILD}}).encode()

    @classmethod
    def from_bytes(cls, data: bytes | None) -> "Classes":
        try:
            kinds = json.loads(data)["types"] if data else {}
            return cls({text: _REBUILD[kind](text) for text, kind in kinds.items() if kind in _REBUILD})
        except (ValueError, LookupError, TypeError, AttributeError):
            raise _core.SnapshotError("the snapshot's types of classes are not valid") from None
