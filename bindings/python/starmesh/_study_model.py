"""`StudyModel`: what was learned from a study's marks."""

from pathlib import Path
from typing import Any, Self, Unpack

from starmesh import _core, _options
from starmesh._answers import Answers, Choice
from starmesh._classes import Classes
from starmesh._study_request import AnyPath, Request
from starmesh._warn import warn


class StudyModel:
    """What was learned from a study's marks. It comes from `study` or `load`.

    It never changes, so it can label any number of files, from any number of threads.
    """

    _learned: _core.StudyModel
    _snapshot: bytes | None

    def __init__(self) -> None:
        raise TypeError("a StudyModel comes from starmesh.study(...).model, or from StudyModel.load")

    @classmethod
    def _of(cls, learned: _core.StudyModel, snapshot: bytes | None = None) -> Self:
        model = object.__new__(cls)
        model._learned, model._snapshot = learned, snapshot
        return model

    def _with(self, options: dict[str, str]) -> Self:
        """Itself, or a model that is learned again with these options in place of its own."""
        return self._of(_core.StudyModel.from_bytes(self.to_bytes(), options)) if options else self

    def label(self, path: AnyPath, **options: Any) -> Answers:
        """An answer for each usable row of one file. The options are those of `study`."""
        request = Request.of(options, marked=False, threads=1)
        found, model = request.find(path, marked=False), self._with(request.options)
        batch, notices = found.answers(model._learned)
        for notice in notices:
            warn(notice)
        classes = Classes()
        classes.unknown = model.options.get("unknown")
        return Answers(batch, classes, features=model.features)

    @property
    def classes(self) -> list[str]:
        """The background, and then the classes in the order first marked."""
        return self._learned.classes()

    @property
    def features(self) -> list[str]:
        """The names of a row's values, if they have any."""
        return self._learned.column_names()

    @property
    def options(self) -> dict[str, Any]:
        """The options that are set, with lengths in rows."""
        return _options.from_texts(self._learned.options())

    @property
    def choice(self) -> Choice | None:
        """What `window="auto"` chose."""
        found = self._learned.choice()
        return found and Choice(*found)

    def to_bytes(self) -> bytes:
        """The model as a snapshot. It holds the marked rows themselves."""
        if self._snapshot is None:
            self._snapshot = self._learned.to_bytes()
        return self._snapshot

    @classmethod
    def from_bytes(cls, data: bytes, **options: Unpack[_options.PointOptions]) -> Self:
        """Learns from the marked rows in a snapshot. The options take the place of its own."""
        data, texts = bytes(memoryview(data)), _options.to_texts(options)
        return cls._of(_core.StudyModel.from_bytes(data, texts), None if texts else data)

    def save(self, path: AnyPath) -> None:
        """Writes the file that `starmesh propagate --from` takes. It is replaced whole or not at all."""
        _core.save(Path(path), self.to_bytes())

    @classmethod
    def load(cls, path: AnyPath, **options: Unpack[_options.PointOptions]) -> Self:
        """`from_bytes` for a file, such as one that `starmesh propagate --state` wrote."""
        return cls.from_bytes(Path(path).read_bytes(), **options)

    def __getstate__(self) -> dict[str, Any]:
        return {"snapshot": self.to_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._learned, self._snapshot = _core.StudyModel.from_bytes(state["snapshot"], {}), state["snapshot"]

    def __repr__(self) -> str:
        return f"<StudyModel of the classes {', '.join(self.classes)}>"
