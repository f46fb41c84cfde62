"""The forest's features: a row of them for every `hop` rows. Live windows end at their row, and others are centred."""

import numpy as np
import pandas as pd
from scipy import ndimage

MEL_BANDS = 40
TABLE_BANDS = 12


def filtering(width: int, is_live: bool) -> dict[str, int | str]:
    """The arguments that place a window for SciPy's filters."""
    return {"size": width, "axis": 0, "mode": "nearest", "origin": (width - 1) // 2 if is_live else 0}


def windows(values: np.ndarray, width: int, hop: int, is_live: bool, padding: str) -> np.ndarray:
    """By frame, column, and place in the window."""
    before = width - 1 if is_live else width // 2
    padded = np.pad(values.astype(np.float32), [(before, width - 1 - before), (0, 0)], padding)
    return np.lib.stride_tricks.sliding_window_view(padded, width, axis=0)[::hop]


def power(pieces: np.ndarray) -> np.ndarray:
    return np.abs(np.fft.rfft(pieces * np.hanning(pieces.shape[-1]).astype(np.float32))) ** 2


def moments(values: np.ndarray, width: int, hop: int, is_live: bool) -> list[np.ndarray]:
    """The mean and the standard deviation."""
    mean, square = (ndimage.uniform_filter1d(each, **filtering(width, is_live))[::hop] for each in (values, values**2))
    return [mean, np.sqrt((square - mean**2).clip(min=0))]


def of_sound(samples: np.ndarray, rate: int, hop: int, is_live: bool) -> np.ndarray:
    """Log mel powers of about 16 ms or two hops, and their moments over 4 and 16 frames."""
    width = 1 << round(np.log2(max(0.016 * rate, 2 * hop, 64)))
    pitches = np.log1p(np.fft.rfftfreq(width, 1 / rate) / 700)
    peaks, step = np.linspace(0, pitches[-1], min(MEL_BANDS, width // 4) + 2, retstep=True)
    triangles = (1 - np.abs(pitches[:, None] - peaks[1:-1]) / step).clip(min=0).astype(np.float32)
    mel = np.log(power(windows(samples, width, hop, is_live, "constant")[:, 0]) @ triangles + 0.01)
    return np.hstack([mel, *moments(mel, 4, 1, is_live), *moments(mel, 16, 1, is_live)])


def log_bands(pieces: np.ndarray) -> np.ndarray:
    """Each column's power in bands of equal ratio, without the constant term."""
    spectra = power(pieces)
    firsts = np.unique(np.geomspace(1, spectra.shape[-1], TABLE_BANDS + 1)[:-1].astype(int))
    return np.log(np.add.reduceat(spectra, firsts, axis=-1) + 1e-9).reshape(len(pieces), -1)


def of_table(table: pd.DataFrame, standard: pd.DataFrame, width: int, hop: int, is_live: bool) -> np.ndarray:
    """The row; moments, mean step and extremes over a quarter, one and four widths; and band powers over one.

    Columns are first scaled by the means and deviations of `standard`.
    """
    filled, usual = (each.ffill().bfill().fillna(0) for each in (table, standard))
    values = ((filled - usual.mean()) / (usual.std() + 1e-12)).to_numpy(float)
    steps = np.abs(np.diff(values, axis=0, prepend=values[:1]))
    filters = (ndimage.uniform_filter1d, steps), (ndimage.minimum_filter1d, values), (ndimage.maximum_filter1d, values)
    columns = [values[::hop]]
    for length in max(width // 4, 2), width, 4 * width:
        mean, spread = moments(values, length, hop, is_live)
        columns += [mean, spread, *(apply(each, **filtering(length, is_live))[::hop] for apply, each in filters)]
        if length == width >= 16:
            pieces = windows(values, width, hop, is_live, "edge")
            columns.append(log_bands(pieces - mean[..., None].astype(np.float32)))
    return np.hstack(columns, dtype=np.float32)
