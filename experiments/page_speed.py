"""How soon the page opens a long recording, how smoothly it pans, and how soon answers follow a mark.

    python experiments/page_speed.py target/release/starmesh

Headless Chromium draws without a graphics card, on the same cores as the server.
"""

import argparse
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl
from playwright.sync_api import Page, sync_playwright

CHANNELS, STATES, BOUT = 6, 3, 5000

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

# It resolves once the answers are up to date and a view of them has come.
RENEW = """() => new Promise((resolve) => {
    const start = performance.now();
    let renewed = Infinity;
    new PerformanceObserver((list, observer) => {
        for (const { name, startTime, responseEnd } of list.getEntries()) {
            if (name.endsWith("/summary")) renewed = responseEnd;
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


@contextmanager
def annotating(binary: Path, file: Path) -> Iterator[str]:
    command = [binary, "annotate", file, "--data", file.with_suffix(".store"), "--listen", "127.0.0.1:0"]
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


def mark(page: Page, bout: int) -> float:
    """Marks the middle of a bout, and returns the seconds until the answers are drawn."""
    page.get_by_label("First row").fill(str(bout * BOUT + 2000))
    page.get_by_label("Last row").fill(str(bout * BOUT + 3000))
    page.get_by_label("Class of the selection").fill(f"state {bout % STATES}")
    return float(page.evaluate(RENEW)) / 1000


def measure_long(page: Page, binary: Path, file: Path) -> None:
    start = time.perf_counter()
    with annotating(binary, file) as url:
        open_page(page, url)
        print(f"  from the command to the whole recording drawn: {time.perf_counter() - start:.1f} s")
        print(f"  answers after the last of {STATES} marks: {[mark(page, bout) for bout in range(STATES)][-1]:.1f} s")
        page.locator("#accuracy", has_text="No estimate").wait_for(timeout=0)
        page.locator("#chart").focus()
        for halvings in (3, 5, 5):
            for key in ["ArrowUp"] * halvings + ["Home"]:
                page.keyboard.press(key)
            frames = page.evaluate(PAN)
            slow = statistics.quantiles(frames, n=20)[-1]
            print(
                f"  panning, {2**halvings} times closer: {statistics.median(frames):.0f} ms a frame, 95% in {slow:.0f}"
            )


def measure_renewal(page: Page, binary: Path, file: Path) -> None:
    with annotating(binary, file) as url:
        open_page(page, url)
        # Each mark comes while the server is still testing the ones before.
        seconds = [mark(page, bout) for bout in range(12)]
        print(f"  from a mark to its answers drawn: {statistics.median(seconds):.2f} s, at most {max(seconds):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--rows", type=int, default=10_000_000, help="of the long recording")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        for rows, measure in [(100_000, measure_renewal), (args.rows, measure_long)]:
            file = Path(folder, f"{measure.__name__}.csv")
            write_recording(file, rows)
            print(f"{rows:,} rows of {CHANNELS} channels, {file.stat().st_size / 1e6:.0f} MB of CSV")
            with browser.new_page(viewport={"width": 1280, "height": 900}) as page:
                measure(page, args.binary, file)


if __name__ == "__main__":
    main()
