"""What a caller says of a study, sorted out for the core."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from starmesh import _core, _options
from starmesh._classes import text_of
from starmesh._inputs import check_threads
from starmesh._read import to_settings
from starmesh._warn import warn

AnyPath = str | os.PathLike[str]

# A saved model has settled these.
_OF_MARKS = ("labels", "background", "reviewed", "label_offset", "track", "epoch", "ranges", "solver", "priors")


@dataclass(frozen=True)
class Request:
    """The core reads these fields by name."""

    reading: list[tuple[str, str]] = field(default_factory=list)
    labels: AnyPath | None = None
    ranges: bool = False
    options: dict[str, str] = field(default_factory=dict)
    solver: str | None = None
    priors: list[tuple[str, float]] = field(default_factory=list)
    threads: int | None = None
    events: AnyPath | None = None
    events_format: str | None = None
    summary: AnyPath | None = None
    bin: str | None = None
    report: AnyPath | None = None

    @classmethod
    def of(cls, given: Mapping[str, Any], *, marked: bool, threads: int | None, **results: Any) -> Self:
        """Tells the model's options from those for reading. What is neither is refused when the files are sought."""
        rest = {name: value for name, value in given.items() if value is not None}
        of_marks = [name for name in _OF_MARKS if rest.get(name, False) is not False]
        if of_marks and not marked:
            raise ValueError(f"{of_marks[0]} is for learning from marks, and does not go with a model")
        if "reviewed" in rest and "background" not in rest:
            raise ValueError("reviewed needs background, the class of what is unmarked there")
        options = {name: rest.pop(name) for name in _options.CATALOGUE if name in rest}
        priors = [(text_of(name), share) for name, share in rest.pop("priors", {}).items()]
        own = {name: rest.pop(name) for name in ("labels", "ranges", "solver") if name in rest}
        if results.get("bin") is not None:
            results["bin"] = str(results["bin"])
        threads = None if threads is None else check_threads(threads)
        return cls(
            to_settings(rest), options=_options.to_texts(options), priors=priors, threads=threads, **own, **results
        )

    def find(self, paths: AnyPath | Iterable[AnyPath], *, marked: bool) -> _core.Study:
        """The study that the paths are."""
        listed = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
        if not listed:
            raise ValueError("a study needs a folder or some files")
        # One missing file among several is only that file's error.
        for path in [*(listed if len(listed) == 1 else []), *filter(None, [self.labels])]:
            os.stat(path)
        found = _core.Study(listed, marked, self)
        for notice in found.notices:
            warn(notice)
        return found
