"""The cells that the command reads from a file. A column that is not a feature is passed through, which shows them."""

import io
import subprocess

import numpy as np
import pandas as pd

CHEAP = ["--method", "lolp", "--sigma", "1"]
ANSWER = ["row", "prediction", "confidence", "basis"]


def run(binary, *args, stdin=b""):
    done = subprocess.run([binary, "label", *map(str, args), *CHEAP], check=False, capture_output=True, input=stdin)
    assert b"panicked" not in done.stderr
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def read(binary, *args, stdin=b""):
    """The answers as a frame of text, and the notices."""
    code, answers, notices = run(binary, *args, stdin=stdin)
    assert code == 0, notices
    return pd.read_csv(io.StringIO(answers), dtype=str, keep_default_na=False), notices


def refusal(binary, *args):
    code, _, message = run(binary, *args)
    assert code in (1, 2), message
    return message


def cells(binary, path, features, *args):
    """All columns but the label. Each of two `features` is passed through while the other is learned from."""
    first, second = (read(binary, path, "--features", name, *args)[0] for name in features)
    return second.assign(**{features[1]: first[features[1]]}).drop(columns=ANSWER)


def row_at(binary, path, seconds, *args):
    """The row that a mark at this time falls on, which shows the rate."""
    marks = path.with_name("mark.csv")
    marks.write_text(f"time,label\n{seconds},a\n")
    return read(binary, path, "--labels", marks, *args)[0]["basis"].tolist().index("given")


def numbers(text):
    return text.replace("", "nan").to_numpy().astype(float)


def same(text, expected):
    return np.array_equal(numbers(text), np.asarray(expected, float), equal_nan=True)
