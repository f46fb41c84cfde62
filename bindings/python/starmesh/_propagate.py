"""Labels a finished table."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Unpack, overload

from starmesh import _core, _options
from starmesh._answers import Answers
from starmesh._classes import Classes, class_text, plain, text_of
from starmesh._frames import Frame
from starmesh._inputs import Roles, as_numbers, check_rate, check_threads, code_keys, code_labels
from starmesh._warn import warn

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from starmesh._frames import AnyFrame


class Settings(_options.PointOptions, total=False):
    solver: Literal["spread", "harmonic", "mass", "interpolated", "poisson"] | None
    priors: Mapping[Any, float] | None
    keys: Iterable[Any] | None
    key: str | None
    share_labels: bool
    label_column: str | None
    unlabelled: Any
    features: str | Iterable[Hashable] | None
    ignore: str | Iterable[Hashable] | None
    ranges: bool
    background: Any
    rate: float | None
    sound_rate: float | None
    threads: int


@overload
def propagate(rows: AnyFrame, labels: Iterable[Any] | None = None, **settings: Unpack[Settings]) -> AnyFrame: ...
@overload
def propagate(
    rows: Any, labels: Iterable[Any] | None = None, *, as_frame: Literal[False], **settings: Unpack[Settings]
) -> Answers: ...
@overload
def propagate(rows: ArrayLike, labels: Iterable[Any], **settings: Unpack[Settings]) -> Answers: ...
def propagate(
    rows: Any,
    labels: Iterable[Any] | None = None,
    *,
    solver: str | None = None,
    priors: Mapping[Any, float] | None = None,
    keys: Iterable[Any] | None = None,
    key: str | None = None,
    share_labels: bool = False,
    label_column: str | None = None,
    unlabelled: Any = None,
    features: str | Iterable[Hashable] | None = None,
    ignore: str | Iterable[Hashable] | None = None,
    ranges: bool = False,
    background: Any = None,
    rate: float | None = None,
    sound_rate: float | None = None,
    as_frame: bool = True,
    threads: int = 1,
    **options: Unpack[_options.PointOptions],
) -> Any:
    """Labels a finished table, on the graph that joins each row to its nearest neighbours.

    Every row's answer draws on all the others, later ones included. Rows, labels, keys, `ranges` and the
    result are as for `Model.observe_many`, and `Answers.events` has each stretch of one class. With
    `window="auto"` the rows are taken as a recording. `solver` is "spread" (the default), "harmonic", "mass", "interpolated" or
    "poisson", and `priors` gives "mass" the classes' shares. The other parameters are those of `Model`.
    """
    roles, frame = Roles.of(key, label_column, unlabelled, features, ignore), Frame.of(rows)
    names: Sequence[str] = ()
    if frame is not None:
        names, rows, labels, keys = roles.split_frame(frame, (), labels, keys)
    rows = as_numbers(rows, 2)
    if frame is None:
        roles.check_unnamed(rows.shape[1])
    if labels is None:
        raise ValueError("propagate needs labels: pass them, or name their column in label_column")
    if keys is None and (key is not None or share_labels):
        raise ValueError("each row needs a key: pass keys, or name their column in key")
    coded, given = code_labels(labels, roles.unlabelled)
    rest = None if background is None else class_text(background, roles.unlabelled)
    coded_keys = None if keys is None else code_keys(keys)
    if check_rate(rate) is None and frame is not None and (times := roles.times_of(frame, names)):
        rate = times.rate(coded_keys and coded_keys[0])
    batch, warnings = _core.propagate(
        rows,
        coded,
        coded_keys,
        {
            "options": _options.to_texts(options),
            "solver": solver,
            "priors": [(text_of(name), share) for name, share in (priors or {}).items()],
            "rate": rate or check_rate(sound_rate),
            "sound_rate": sound_rate,
            "ranges": ranges,
            "background": rest,
            "threads": check_threads(threads),
            "share_labels": share_labels,
            "column_names": list(names),
        },
    )
    for warning in warnings:
        warn(warning)
    classes = Classes({text: plain(value) for text, value in given.items()})
    if rest is not None:
        classes.add(rest, background)
    if (unknown := options.get("unknown")) is not None:
        classes.unknown = str(unknown)
        classes.add(classes.unknown, unknown)
    answers = Answers(batch, classes, coded_keys, names)
    return answers._to_frame(frame, with_ask=False) if frame is not None and as_frame else answers
