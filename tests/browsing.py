"""Works the page as a user does, for the browser tests and the benchmarks."""

import csv
import io
import re
from pathlib import Path

from playwright.sync_api import expect
from serving import program, sensor, starmesh, wait_for

# The chart's left margin, and how far down it the marks, the answers and the signal are.
GUTTER, MARKS, ANSWERS, SIGNAL = 60, 12, 54, 150


def launch(playwright):
    return playwright.chromium.launch(executable_path=program("chromium"), args=["--disable-gpu", "--disable-quic"])


def pump_file(path, count=3000):
    """Writes the made-up pump without labels, and returns each row's true class."""
    rows, truth = sensor(count)
    lines = [f"{row['vibration']},{row['pressure']},{row['current']}\n" for row in rows]
    path.write_text("vibration,pressure,current\n" + "".join(lines))
    return truth


def first_marks(truth, skip=60, length=200):
    return [
        {"first": truth.index(name) + skip, "last": truth.index(name) + skip + length, "label": name}
        for name in dict.fromkeys(truth)
    ]


def table(text, **dialect):
    return list(csv.DictReader(io.StringIO(text, newline=""), **dialect))


def propagate(*args):
    done = starmesh("propagate", *args)
    assert done.returncode == 0, done.stderr
    return table(done.stdout)


def place(page, share, height=SIGNAL):
    """The point of the chart that is this share of the way across the rows in view."""
    box = page.locator("#chart").bounding_box()
    return box["x"] + GUTTER + (box["width"] - GUTTER) * share, box["y"] + height


def drag(page, start, end, height=SIGNAL):
    page.mouse.move(*place(page, start, height))
    page.mouse.down()
    page.mouse.move(*place(page, end, height), steps=3)
    page.mouse.up()


def select(page, first, last):
    expect(page.locator("#chart")).to_be_visible()
    if page.locator("#unit").is_visible():
        page.locator("#unit").select_option("Rows")
    page.get_by_label("First row").fill(str(first))
    page.get_by_label("Last row").fill(str(last))
    expect(page.locator("#hint")).to_contain_text(re.compile(rf"{last:,}\.|Type its class"))
    page.locator("#chart").focus()


def enter(page, text=""):
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def mark(page, first, last, label):
    select(page, first, last)
    enter(page, label)
    expect(page.locator("#marks")).to_contain_text(f"{label}{first:,}–{last:,}")


def next_check(page, seen):
    """Waits for a stretch to check that is not among those `seen`, and adds it to them."""
    shown = lambda: (page.url, page.locator("#task-title").inner_text())
    seen.append(wait_for(lambda: (now := shown()) not in seen and " to " in now[1] and now))


def settle(page):
    expect(page.locator("#status")).to_have_text("The answers are up to date.")


def download(page, title):
    page.get_by_role("button", name="Download", exact=True).click()
    with page.expect_download() as started:
        page.locator("#downloads-list button", has=page.get_by_text(title, exact=True)).click()
    page.keyboard.press("Escape")
    return Path(started.value.path())


def rows_in_view(page):
    """The first and the last, as the line under the chart gives them."""
    ends = []
    for share in (0.001, 0.999):
        page.mouse.move(*place(page, share))
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        ends.append(int(page.locator("#readout").inner_text().split(" · ")[0].split()[-1].replace(",", "")))
    return tuple(ends)


def pixel(page, share, height):
    read = """([x, y]) => {
        const chart = document.getElementById("chart");
        const { left, top } = chart.getBoundingClientRect();
        return [...chart.getContext("2d").getImageData(x - left, y - top, 1, 1).data];
    }"""
    return tuple(page.evaluate(read, place(page, share, height)))


def assert_accessible(page):
    from axe_playwright_python.sync_playwright import Axe

    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
