"""The page and the report of `eval` for everyone: by touch and by keyboard, in Firefox, and through a TLS proxy."""

import re
import subprocess
import time

import pytest
from browsing import (
    ANSWERS,
    assert_accessible,
    download,
    drag,
    enter,
    first_marks,
    mark,
    pixel,
    place,
    pump_file,
    rows_in_view,
    settle,
    table,
)
from playwright.sync_api import expect
from serving import free_port, program, running, starmesh, wait_for

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def marked(server, tmp_path):
    """The address of a recording that has a mark of each state."""
    truth = pump_file(tmp_path / "pump.csv")
    name = server.upload(tmp_path / "pump.csv")
    server.call("PATCH", f"/v1/recordings/{name}", json={"marks": first_marks(truth)})
    return f"{server.url}/#recording/{name}"


def test_the_page_and_its_dialogs_pass_the_accessibility_check(page, marked):
    page.goto(marked)
    expect(page.locator("#looks button").first).to_be_visible()
    page.keyboard.press("Space")
    assert_accessible(page)
    for title in ["Reading", "Download", "Edit classes"]:
        page.get_by_role("button", name=title, exact=True).click()
        assert_accessible(page)
        page.keyboard.press("Escape")


def test_on_a_phone_a_swipe_moves_and_only_a_hold_selects(new_page, marked):
    page = new_page(color_scheme="dark", **PHONE)
    page.goto(marked)
    settle(page)
    assert_accessible(page)
    device = page.context.new_cdp_session(page)

    def touch(*steps, hold=False):
        for step, shares in enumerate(steps):
            points = [dict(zip("xy", place(page, share), strict=True), id=id) for id, share in enumerate(shares)]
            device.send(
                "Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": points}
            )
            if hold and not step:
                expect(page.locator("#hint")).to_contain_text("Row")
        # A finger that is lifted at speed flings, and the browser spends the next tap on stopping that.
        time.sleep(0.3)
        device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    touch([0.4, 0.6], [0.3, 0.7], [0.1, 0.9])
    first, last = rows_in_view(page)
    assert 500 < last - first < 1500
    # The time of a hold must not pass between two steps, however busy the machine is.
    page.clock.install()
    page.clock.pause_at(time.time() + 5)
    touch([0.8], [0.6], [0.3])
    page.clock.resume()
    assert rows_in_view(page)[0] > first + 200
    expect(page.get_by_label("First row")).to_have_value("")
    touch([0.2], [0.4], [0.7], hold=True)
    expect(page.locator("#hint")).to_contain_text("Rows")
    page.locator("#classes button").first.tap()
    expect(page.locator("#toast")).to_contain_text("Marked rows")


def test_the_keyboard_moves_in_big_steps(page, marked):
    page.goto(marked)
    settle(page)
    for key in ["ArrowUp", "ArrowUp", "Home", "PageDown", "ArrowRight"]:
        page.keyboard.press(key)
    wait_for(lambda: rows_in_view(page) == (pytest.approx(900, abs=4), pytest.approx(1650, abs=4)))


def test_many_streams_and_classes_are_in_natural_order_and_distinct(page, server):
    for number in range(30, 0, -1):
        server.create(f"line {number}", method="tlp")
    server.send([{"x": number, "label": str(number)} for number in range(24, 0, -1)], "line 1")
    page.goto(server.url)
    expect(page.locator("#streams a span")).to_have_text([f"line {number}" for number in range(1, 31)])
    expect(page.locator("#classes button")).to_have_text([str(number) for number in range(1, 25)])
    colours = page.locator("#classes .dot").evaluate_all(
        "(dots) => dots.map((dot) => getComputedStyle(dot).background)"
    )
    assert len(set(colours)) == 24
    assert_accessible(page)


def test_the_report_of_eval_concludes_explains_sorts_and_fits_a_phone(new_page, tmp_path):
    rows = "".join(f"{number % 12 + number % 5 / 9},fault {12 - number % 12}\n" for number in range(600))
    done = starmesh("eval", "--methods", "auto,tlp", "--report", tmp_path / "report.html", stdin="x,label\n" + rows)
    assert done.returncode == 0, done.stderr
    page = new_page(**PHONE)
    page.set_content((tmp_path / "report.html").read_text())
    expect(page.locator("h1 + p")).to_have_text(re.compile(r"“\w+” recovered [\d.]+% .* the best baseline, “.+”\.$"))
    expect(page.locator("dt")).to_contain_text(["balanced", "nearest label", "sensitivity"])
    classes = [f"fault {number}" for number in range(1, 13)]
    expect(page.locator("section", has_text="The stream by class").locator("li")).to_have_text(classes)
    expect(page.locator(".confusion").first.locator("tr + tr th")).to_have_text(classes)
    for scheme in ["light", "dark"]:
        page.emulate_media(color_scheme=scheme)
        assert_accessible(page)


def test_a_file_is_marked_through_a_tls_proxy_under_a_prefix(new_page, serve, tmp_path):
    server, port = serve(env={"STARMESH_TOKEN": "0123456789abcdef"}), free_port()
    request = ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=test"]
    subprocess.run(
        ["openssl", *request, "-keyout", "key", "-out", "cert"], cwd=tmp_path, check=True, capture_output=True
    )
    folders = "".join(f"{kind}_temp_path {kind};" for kind in ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"])
    (tmp_path / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid pid; events {{}}
        http {{ access_log off; {folders} server {{
            listen 127.0.0.1:{port} ssl; ssl_certificate cert; ssl_certificate_key key; client_max_body_size 2g;
            location /starmesh/ {{
                proxy_pass {server.url}/; proxy_set_header Host $http_host; proxy_http_version 1.1;
                proxy_request_buffering off;
            }}
        }} }}""")
    truth = pump_file(tmp_path / "pump.csv")
    with running(program("nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"):
        wait_for((tmp_path / "pid").exists)
        page = new_page(ignore_https_errors=True)
        page.goto(f"https://127.0.0.1:{port}/starmesh/")
        page.get_by_label("Token", exact=True).fill("0123456789abcdef")
        page.keyboard.press("Enter")
        expect(page.locator("#welcome")).to_be_visible()
        page.locator("#file").set_input_files(tmp_path / "pump.csv")
        mark(page, 100, 300, "idle")
        assert [row["prediction"] for row in table(download(page, "File with answers").read_text())] == ["idle"] * len(
            truth
        )


def test_each_browser_opens_marks_draws_and_downloads_a_file(any_page, server, tmp_path):
    page, truth = any_page, pump_file(tmp_path / "pump.csv")
    page.goto(server.url)
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a file").click()
    chooser.value.set_files(tmp_path / "pump.csv")
    expect(page.locator("#hint")).to_contain_text("Start here")
    for own in first_marks(truth):
        drag(page, own["first"] / len(truth), own["last"] / len(truth))
        enter(page, own["label"])
        expect(page.locator("#classes")).to_contain_text(own["label"])
    page.reload()
    settle(page)
    wait_for(lambda: len({pixel(page, own["first"] / len(truth), ANSWERS) for own in first_marks(truth)}) == 3)
    assert {row["label"] for row in table(download(page, "Marks").read_text())} == set(truth)
