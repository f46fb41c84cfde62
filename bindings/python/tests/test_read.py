"""Files read by the command line's readers."""

import subprocess
import sys
import wave

import numpy as np
import pandas as pd
import pytest
import starmesh


def test_sound_and_its_marks_go_straight_to_a_model(tmp_path):
    samples = np.repeat([1000, -1000, 1000], 40) + np.arange(120) % 7
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((1, 2, 100, 0, "NONE", ""))
        file.writeframes(samples.astype("<i2").tobytes())
    (tmp_path / "marks.txt").write_text("0.000000\t0.300000\thigh\n0.450000\t0.700000\tlow\n")
    table = starmesh.read(tmp_path / "a.wav", labels=tmp_path / "marks.txt")
    assert (table.features, table.rate, table.passed["time"][1]) == (["channel_1"], 100, "0.01")
    assert np.array_equal(table.rows[:, 0], samples / 2**15)
    answers = starmesh.Model(method="lolp").observe_many(table.rows, table.labels, ranges=table.ranges)
    assert (answers.prediction[75], answers.prediction[-1]) == ("low", "high")


def test_options_and_notices_go_by_their_python_names(tmp_path):
    (tmp_path / "a.csv").write_text("who,x,y,label\np,1,2,a\np,-1,3,\n")
    with pytest.warns(starmesh.StarmeshWarning, match="; missing error refuses"):
        table = starmesh.read(tmp_path / "a.csv", key="who", missing_value=[-1])
    assert (table.rows.tolist(), table.keys) == ([[1, 2], [1, 3]], ["p", "p"])
    with pytest.raises(ValueError, match=r"^date_order: expected one of"):
        starmesh.read(tmp_path / "a.csv", date_order="myd")


def test_sound_gets_the_answers_of_the_command(tmp_path):
    hertz = np.tile(np.repeat([500, 1500], 800), 10)
    samples = 8000 * np.sin(2 * np.pi * hertz * np.arange(len(hertz)) / 8000)
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes((samples + np.random.default_rng(0).normal(0, 2000, len(hertz))).astype("<i2").tobytes())
    (tmp_path / "marks.txt").write_text("0.200000\t0.300000\tlow\n0.500000\t0.600000\thigh\n")
    table = starmesh.read(tmp_path / "a.wav", labels=tmp_path / "marks.txt")
    settings = {"window": "auto", "sound_rate": table.sound_rate}
    for command, answers in [
        ("propagate", starmesh.propagate(table.rows, table.labels, ranges=True, **settings)),
        ("label", starmesh.Model(**settings).observe_many(table.rows, table.labels, ranges=True)),
    ]:
        words = [sys.executable, "-m", "starmesh", command, "a.wav", "--labels", "marks.txt", "--output", "out.csv"]
        subprocess.run(words, cwd=tmp_path, check=True, capture_output=True)
        assert np.allclose(answers.confidence, pd.read_csv(tmp_path / "out.csv").confidence.fillna(0), atol=1e-3)
