"""MP3, Ogg and the rarer kinds of FLAC, against libsndfile and FFmpeg."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile
from reading import cells, numbers, read, refusal

ROWS = 30_001
CHANNELS = ["channel_1", "channel_2"]
# A tag holds anything, even what looks like the start of a frame.
ID3V2 = b"ID3\4\0\0\0\0\x40\0" + b"\xff\xfb\x90\0" * 2048
ID3V1 = b"TAG" + bytes(125)


@pytest.fixture
def sound():
    tones = np.sin(np.arange(ROWS)[:, None] * [0.05, 0.21])
    return 0.4 * tones + np.random.default_rng(0).uniform(-0.2, 0.2, (ROWS, 2))


def ffmpeg(*args):
    return subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, args)], check=True, capture_output=True).stdout


def samples(binary, path):
    """The last channel, and the notices."""
    rows, notices = read(binary, path, "--features", "time")
    return numbers(rows.filter(like="channel").iloc[:, -1]), notices


def close(got, expected):
    return got.shape == expected.shape and np.allclose(got, expected, rtol=0, atol=1e-4)


@pytest.mark.parametrize("kind", ["MP3", "OGG"])
@pytest.mark.parametrize("rate, channels, rows", [(44100, 2, ROWS), (22050, 1, ROWS), (8000, 1, ROWS), (48000, 2, 900)])
def test_sound_equals_soundfiles(kind, rate, channels, rows, sound, binary, tmp_path):
    path = tmp_path / "unnamed"
    soundfile.write(path, sound[:rows, :channels], rate, format=kind)
    got, notices = samples(binary, path)
    assert len(got) == rows and close(got, soundfile.read(path, always_2d=True)[0][:, -1]) and "whole" not in notices
    piped, _ = read(binary, stdin=path.read_bytes())
    assert np.allclose(numbers(piped["time"]), np.arange(rows) / rate, rtol=0, atol=1e-6)


@pytest.mark.parametrize(
    "name, flags",
    [("a.mp3", []), ("a.mp3", ["-q:a", 4]), ("a.mp3", ["-write_xing", 0]), ("a.oga", ["-c:a", "flac"])],
)
def test_sound_equals_ffmpegs(name, flags, sound, binary, tmp_path):
    soundfile.write(tmp_path / "a.wav", sound, 44100)
    ffmpeg("-i", tmp_path / "a.wav", *flags, tmp_path / name)
    expected = np.frombuffer(ffmpeg("-i", tmp_path / name, "-f", "f64le", "-")).reshape(-1, 2)
    assert close(samples(binary, tmp_path / name)[0], expected[:, 1])


@pytest.mark.parametrize("kind", ["MP3", "FLAC"])
def test_tags_change_nothing(kind, sound, binary, tmp_path):
    path = tmp_path / "unnamed"
    soundfile.write(path, sound, 16000, format=kind)
    expected, notices = samples(binary, path)
    path.write_bytes(ID3V2 + ID3V2 + path.read_bytes() + ID3V1)
    assert np.array_equal(samples(binary, path)[0], expected) and samples(binary, path)[1] == notices


def test_flac_of_32_bits(binary):
    # libFLAC 1.4 packed these as their mean and their difference, which needs 33 bits. libsndfile cannot read that.
    left = (np.arange(300) - 150) * 14_000_001 + np.arange(300) ** 3 % 1009
    got = cells(binary, Path(__file__).parents[1] / "fuzz/seeds/sound/flac-32", CHANNELS)
    assert np.array_equal(numbers(got[CHANNELS]), np.c_[left, 1 - left] / 2**31)


@pytest.mark.parametrize("name", ["a.mp3", "a.ogg"])
def test_a_file_that_is_cut_off_gives_what_it_has(name, sound, binary, tmp_path):
    path = tmp_path / name
    soundfile.write(path, sound, 16000)
    everything, _ = samples(binary, path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    got, notices = samples(binary, path)
    assert ROWS / 3 < len(got) < ROWS and np.array_equal(got, everything[: len(got)])
    assert f"read {len(got)} whole samples" in notices


def test_mp3_files_joined_end_to_end_are_read_on(sound, binary, tmp_path):
    path = tmp_path / "a.mp3"
    soundfile.write(path, sound, 44100)
    once, _ = samples(binary, path)
    path.write_bytes(path.read_bytes() * 2)
    got, notices = samples(binary, path)
    assert np.array_equal(got[:ROWS], once) and len(got) > 2 * ROWS and "stale" in notices


def test_what_would_shift_the_times_or_cannot_be_read_is_refused(sound, binary, tmp_path):
    path = tmp_path / "a.ogg"
    soundfile.write(path, np.tile(sound, (3, 1)), 16000)
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2] + bytes(8) + whole[len(whole) // 2 + 8 :])
    assert "part of the sound is lost" in refusal(binary, path)
    path.write_bytes(whole * 2)
    assert "a second recording" in refusal(binary, path)
    soundfile.write(path, sound, 48000, "OPUS")
    assert "Opus or the like; convert it" in refusal(binary, path)
