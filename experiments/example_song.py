"""Makes up the README's birdsong, with its marks and its true syllables as Audacity label tracks.

python experiments/example_song.py examples
"""

import sys
from pathlib import Path

import numpy as np
import soundfile

RATE = 11_025
# Each syllable's seconds, and the hertz at its start, middle and end.
SYLLABLES = {
    "chip": (0.04, [3600, 3000, 2200]),
    "whistle": (0.16, [2400, 2500, 2450]),
    "sweep": (0.09, [1500, 2400, 3800]),
    "arch": (0.11, [1800, 3000, 1900]),
}
SONGS, MARKED_SONGS = 14, (1, 6, 11)


def syllable(name: str, random: np.random.Generator) -> np.ndarray:
    seconds, hertz = SYLLABLES[name]
    along = np.linspace(0, 1, int(RATE * seconds * random.uniform(0.85, 1.15)))
    pitch = np.interp(along, [0, 0.5, 1], hertz) * random.uniform(0.95, 1.05)
    return random.uniform(0.1, 0.4) * np.sin(np.pi * along) ** 0.3 * np.sin(2 * np.pi * np.cumsum(pitch) / RATE)


def main(folder: Path) -> None:
    random, sound, truth, marks = np.random.default_rng(0), np.zeros(RATE // 3), [], []
    for song in range(SONGS):
        names = ["chip"] * random.integers(2, 5) + ["whistle", "sweep"] + ["arch"] * random.integers(1, 3)
        for at, name in enumerate(names):
            start, sound = len(sound), np.r_[sound, syllable(name, random)]
            truth.append(f"{start / RATE:.4f}\t{len(sound) / RATE:.4f}\t{name}\n")
            marks += truth[-1:] if song in MARKED_SONGS and name not in names[:at] else []
            sound = np.r_[sound, np.zeros(int(RATE * random.uniform(0.03, 0.07)))]
        sound = np.r_[sound, np.zeros(int(RATE * random.uniform(0.2, 0.6)))]
    soundfile.write(folder / "song.wav", sound + random.normal(0, 0.02, len(sound)), RATE, "PCM_16")
    (folder / "song-marks.txt").write_text("".join(marks))
    (folder / "song-truth.txt").write_text("".join(truth))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
