"""How soon the page opens a long recording, how smoothly it pans, and how soon answers follow a mark.

    python experiments/page_speed.py target/release/starmesh --data DATA

The sound is a finch's song from the folder of data sets, over and over, or without one a made-up song.
Headless Chromium draws without a graphics card, on the same cores as the server.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
import wave
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl
from playwright.sync_api import Page, sync_playwright

CHANNELS, STATES, BOUT = 6, 3, 5000
SONG, SONG_RATE, HOUR_RATE = "natural/finch/gy6or6-0808", 32_000, 48_000

# The first and last row, and the class.
Mark = tuple[int, int, str]

# Each frame moves the view by a hundredth of its width. It gives each frame's milliseconds.
PAN = """async () => {
    const chart = document.getElementById("chart");
    const times = [];
    for (let frame = 0; frame < 300; frame += 1) {
        times.push(await new Promise(requestAnimationFrame));
        chart.dispatchEvent(new WheelEvent("wheel", { deltaX: chart.clientWidth / 100 }));
    }
    return times.slice(1).map((time, frame) => time - times[frame]);
}"""

# It resolves once the mark is saved, the answers in view are renewed, and a view of them has come.
RENEW = """() => new Promise((resolve) => {
    const start = performance.now();
    let [saved, renewed] = [Infinity, Infinity];
    new PerformanceObserver((list, observer) => {
        for (const { name, startTime, responseEnd } of list.getEntries()) {
            if (name.includes("/v1/recordings/") && startTime >= start) saved = Math.min(saved, responseEnd);
            if (/[/](summary|preview)([?]|$)/.test(name) && startTime >= saved) renewed = Math.min(renewed, responseEnd);
            if (name.includes("/view?") && startTime >= renewed) {
                observer.disconnect();
                requestAnimationFrame(() => resolve(performance.now() - start));
            }
        }
    }).observe({ type: "resource" });
    document.getElementById("labeller").requestSubmit();
})"""


def write_recording(path: Path, rows: int) -> None:
    """Noisy tones at 100 Hz, whose pitch and level change with the state."""
    noise, row = np.random.default_rng(0), np.arange(rows)
    state = row // BOUT % STATES
    tone = lambda channel: np.sin(row * (0.1 + 0.07 * state + 0.02 * channel)) * (1 + 0.3 * state)
    channels = {f"x{channel}": tone(channel) + noise.normal(0, 0.5, rows) for channel in range(CHANNELS)}
    pl.DataFrame({"time": row / 100} | channels).write_csv(path, float_precision=4)


def write_song(path: Path, data: Path | None) -> list[Mark]:
    """About half a minute of song, and two marks of each of its first six classes, in turn."""
    if data:
        convert(data / f"{SONG}.flac", path)
        bouts: list[Mark] = pl.read_csv(data / f"{SONG}.truth.csv").rows()
    else:
        row, length = np.arange(30 * SONG_RATE), SONG_RATE // 10
        turn = row // length % 10
        sound = np.sin(row * (0.3 + 0.1 * turn)) * (turn % 2) / 2 + np.random.default_rng(0).normal(0, 0.01, len(row))
        with wave.open(str(path), "wb") as file:
            file.setparams((1, 2, SONG_RATE, len(row), "NONE", ""))
            file.writeframes((sound * 32767).astype("<i2").tobytes())
        bouts = [(first, first + length - 1, f"note {turn[first] * (turn[first] % 2)}") for first in row[::length]]
    classes = list(dict.fromkeys(name for *_, name in bouts))[:6]
    own = [[bout[:2] for bout in bouts if bout[2] == name] for name in classes]
    # The page would ask whether the song's own "b" is short for its "background".
    return [(*rows[turn], f"class {number}") for turn in range(2) for number, rows in enumerate(own)]


def convert(source: Path, target: Path, *flags: str | int) -> Path:
    """With a length among the flags, the sound is repeated to fill it."""
    looping = ["-stream_loop", "-1"] if "-t" in flags else []
    subprocess.run(["ffmpeg", "-v", "error", *looping, "-i", source, *map(str, flags), target], check=True)
    # Its writing must not be charged to the command.
    os.sync()
    return target


@contextmanager
def annotating(binary: Path, file: Path, *flags: str | Path) -> Iterator[str]:
    command = [binary, "annotate", file, *flags, "--data", file.with_suffix(".store"), "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            yield process.stderr.readline().split()[1]
        finally:
            process.kill()


def open_page(page: Page, url: str) -> None:
    with page.expect_response("**/view?*", timeout=0):
        page.goto(url)
    page.evaluate("new Promise(requestAnimationFrame)")


def zoom_in(page: Page, halvings: int) -> None:
    page.locator("#chart").focus()
    for key in ["ArrowUp"] * halvings + ["Home"]:
        page.keyboard.press(key)


def middle_of(bout: int) -> Mark:
    return bout * BOUT + 2000, bout * BOUT + 3000, f"state {bout % STATES}"


def mark(page: Page, first: int, last: int, label: str) -> float:
    """Returns the seconds until the answers are drawn."""
    page.get_by_label("Unit of the selection").select_option("rows")
    page.get_by_label("First row").fill(str(first))
    page.get_by_label("Last row").fill(str(last))
    page.get_by_label("Class of the selection").fill(label)
    seconds = float(page.evaluate(RENEW)) / 1000
    # The next mark comes while the server is still looking for what to propose.
    page.locator("#status", has_text="are up to date").wait_for(timeout=0)
    return seconds


def measure_marks(page: Page, marks: list[Mark]) -> None:
    """The first half are made with the whole recording in view, and the rest with a sixty-fourth of it."""
    half = len(marks) // 2
    for view, halvings, own in [("all", 0, marks[:half]), ("1/64", 6, marks[half:])]:
        zoom_in(page, halvings)
        seconds = [mark(page, *one) for one in own]
        usual, most = statistics.median(seconds), max(seconds)
        print(f"  from a mark to its answers drawn, with {view} in view: {usual:.2f} s, at most {most:.2f}")


def measure_panning(page: Page) -> None:
    page.get_by_role("button", name="All", exact=True).click()
    for halvings in (3, 5, 5):
        zoom_in(page, halvings)
        frames = page.evaluate(PAN)
        slow = statistics.quantiles(frames, n=20)[-1]
        print(f"  panning, {2**halvings} times closer: {statistics.median(frames):.0f} ms a frame, 95% in {slow:.0f}")


def measure_long(page: Page, binary: Path, file: Path) -> None:
    start = time.perf_counter()
    with annotating(binary, file) as url:
        open_page(page, url)
        print(f"  from the command to the whole recording drawn: {time.perf_counter() - start:.1f} s")
        measure_marks(page, [middle_of(bout) for bout in range(12)])
        page.locator("#looks button").first.wait_for(timeout=0)
        measure_panning(page)


def measure_renewal(page: Page, binary: Path, file: Path, marks: list[Mark]) -> None:
    with annotating(binary, file) as url:
        open_page(page, url)
        measure_marks(page, marks)


def measure_sound(page: Page, binary: Path, file: Path) -> None:
    start = time.perf_counter()
    with annotating(binary, file) as url:
        page.goto(url)
        page.locator("#chart[data-spectrogram=sharp]").wait_for(timeout=0)
        print(f"  from the command to the spectrogram drawn: {time.perf_counter() - start:.1f} s")
        measure_panning(page)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--rows", type=int, default=10_000_000, help="of the long recording")
    parser.add_argument("--data", type=Path, default=os.environ.get("STARMESH_DATA"), help="the folder of data sets")
    parser.add_argument("--only", choices=["tables", "minutes", "hours"], help="one part, of tables or of sound")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        folder = Path(scratch)

        def run(title: str, file: Path, measure: Callable[..., None], *more: list[Mark]) -> None:
            print(f"{title}, {file.stat().st_size / 1e6:.0f} MB of {file.suffix[1:].upper()}")
            with browser.new_page(viewport={"width": 1280, "height": 900}) as page:
                measure(page, args.binary, file, *more)
            shutil.rmtree(file.with_suffix(".store"))
            file.unlink()

        if args.only in (None, "tables"):
            write_recording(file := folder / "short.csv", 100_000)
            run(f"100,000 rows of {CHANNELS} channels", file, measure_renewal, [middle_of(bout) for bout in range(12)])
            write_recording(file := folder / "long.csv", args.rows)
            run(f"{args.rows:,} rows of {CHANNELS} channels", file, measure_long)
        marks = write_song(song := folder / "song.wav", args.data)
        if args.only in (None, "minutes"):
            file = convert(song, folder / "minutes.wav", "-t", 600)
            run(f"ten minutes of sound at {SONG_RATE} Hz", file, measure_renewal, marks)
        if args.only in (None, "hours"):
            for kind, channels in [("wav", 1), ("flac", 1), ("wav", 2)]:
                file = convert(song, folder / f"hour.{kind}", "-t", 3600, "-ar", HOUR_RATE, "-ac", channels)
                run(f"an hour of {'stereo' if channels > 1 else 'mono'} at {HOUR_RATE} Hz", file, measure_sound)


if __name__ == "__main__":
    main()
