"""Made-up studies whose truth is known, and a way to run the command on them."""

import io
import subprocess
import zlib

import numpy as np
import pandas as pd
import soundfile

CLASSES = ["rest", "walk", "groom"]
TABLE_RATE, SOUND_RATE = 20, 8000
PITCH = {"rest": 400, "walk": 1100, "groom": 2600}
LEVELS = {"rest": [0, 5, -3], "walk": [4, 1, -3], "groom": [0, 1, 2]}


class Study:
    """A folder with `data/` in it. Each recording has its own order and lengths of bouts, which follow from its key."""

    def __init__(self, binary, folder):
        self.binary, self.folder = binary, folder
        self.truths, self.rates = {}, {}

    def path(self, name):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / name

    def _classes(self, key, rate, step, rounds):
        rng = np.random.default_rng(zlib.crc32(key.encode()))
        labels = np.tile(rng.permutation(CLASSES), rounds)
        lengths = rng.integers(6, 13, len(labels)) * round(step * rate)
        self.truths[key], self.rates[key] = np.repeat(labels, lengths), rate
        return rng, pd.Series(self.truths[key])

    def table(self, key, *, rounds=3, noise=0.5, timed=True, edit=lambda table: table):
        rng, classes = self._classes(key, TABLE_RATE, 0.25, rounds)
        table = pd.DataFrame(rng.normal(classes.map(LEVELS).tolist(), noise), columns=["x", "y", "z"])
        if timed:
            table.insert(0, "time", table.index / TABLE_RATE)
        edit(table).round(3).to_csv(self.path(f"data/{key}.csv"), index=False)

    def sound(self, key, *, rounds=2, rate=SOUND_RATE, channels=1, extension="wav"):
        rng, classes = self._classes(key, rate, 0.02, rounds)
        tone = 0.3 * np.sin(2 * np.pi * classes.map(PITCH).cumsum().to_numpy() / rate)
        samples = tone + rng.normal(0, 0.02 * (rate / SOUND_RATE) ** 0.5, len(tone))
        soundfile.write(self.path(f"data/{key}.{extension}"), np.tile(samples[:, None], channels), rate)

    def marks(self, *keys):
        """Every bout of these recordings, in seconds. Each ends between its last row and the next."""
        tables = []
        for key in keys:
            own, rate = bouts(self.truths[key]), self.rates[key]
            start, end = own.start / rate, (own.stop - 0.5) / rate
            tables.append(pd.DataFrame({"file": key, "start": start, "end": end, "label": own.label}))
        return pd.concat(tables, ignore_index=True)

    def mark(self, *keys, folder="marks"):
        for key in keys:
            self.marks(key).drop(columns="file").to_csv(self.path(f"{folder}/{key}.csv"), index=False)

    def run(self, *args, status=0):
        done = subprocess.run([self.binary, *args], cwd=self.folder, check=False, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done

    def propagate(self, *args):
        return frame(self.run("propagate", *args).stdout)

    def accuracy(self, answers):
        """The share of each key's rows that are right."""
        return pd.Series({key: (own.prediction == self.truths[key]).mean() for key, own in answers.groupby("key")})


def frame(text):
    return pd.read_csv(io.StringIO(text), dtype={"key": str})


def of_key(answers, key):
    """A recording's answers, wherever it came in the study."""
    own = answers.loc[answers.key == key, ["prediction", "confidence"]].reset_index(drop=True)
    assert len(own), f"no answers for {key}"
    return own


def bouts(classes):
    """The runs of one class: each one's first row, and the row after its last."""
    classes = np.asarray(classes)
    edges = np.flatnonzero(np.r_[True, classes[1:] != classes[:-1], True])
    return pd.DataFrame({"start": edges[:-1], "stop": edges[1:], "label": classes[edges[:-1]]})
