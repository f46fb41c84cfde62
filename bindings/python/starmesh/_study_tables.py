"""The columns of a study's tables, in the order of the core's lines, and what is said of files that failed."""

from collections.abc import Sequence

from starmesh._warn import warn

Kinds = dict[str, type]

EVENTS: Kinds = {
    "track": str,
    "start": str,
    "end": str,
    "class": str,
    "confidence": float,
    "start_row": int,
    "end_row": int,
    "reasons": str,
}
FILES: Kinds = {"marked": bool, "distance": float, "is_unlike": bool, "reason": str, "error": str}
SCORES: Kinds = {
    "key": str,
    "class": str,
    "rows_f1": float,
    "bouts_f1": float,
    "onset_error": float,
    "true_rows": int,
    "found_rows": int,
    "true_bouts": int,
    "found_bouts": int,
    "marked": float,
}

_NAMED = 3


def budgets(unit: str) -> Kinds:
    return {
        "track": str,
        "bin_start": float,
        "class": str,
        unit: float,
        "share": float,
        "bouts": int,
        "mean_bout": float,
        "latency": float,
    }


def warn_of(what: str, cases: Sequence[str]) -> None:
    """One warning, however many cases there are."""
    if cases:
        more = [f"and {len(cases) - _NAMED} more"] if len(cases) > _NAMED else []
        warn("\n  ".join([f"{what}:", *cases[:_NAMED], *more]))


def warn_of_errors(errors: Sequence[str | None]) -> None:
    """`errors` has an entry for each file."""
    causes = list(filter(None, errors))
    warn_of(f"{len(causes)} of {len(errors)} files could not be labelled", causes)
