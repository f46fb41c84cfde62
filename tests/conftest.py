"""Fixtures for tests that run the binary named by STARMESH_BIN on files written by Python's libraries."""

import io
import os
import re
import shlex
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pytest
from serving import Server, program, running, wait_for


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"data", "driver", "spark"} & set(getattr(item, "fixturenames", ())):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def binary():
    path = Path(os.environ.get("STARMESH_BIN", Path(__file__).parents[1] / "target/debug/starmesh"))
    assert path.exists(), "run `cargo build`, or set STARMESH_BIN"
    return path.resolve()


@pytest.fixture(scope="session")
def label(binary):
    """Runs `starmesh label`, and returns its answers as a frame of text."""

    def run(*args):
        done = subprocess.run([binary, "label", *map(str, args)], check=False, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return pd.read_csv(io.StringIO(done.stdout), dtype=str, keep_default_na=False)

    return run


@pytest.fixture(scope="session")
def data():
    if "STARMESH_DATA" not in os.environ:
        pytest.skip("STARMESH_DATA does not name a folder of public data sets")
    return Path(os.environ["STARMESH_DATA"])


@pytest.fixture
def serve(tmp_path):
    """Starts servers, each with a store of its own, and ends them with the test."""
    servers = []

    def start(*flags, env=None):
        servers.append(Server(tmp_path / f"server{len(servers)}", *flags, env=env))
        return servers[-1].start()

    yield start
    for server in servers:
        server.kill()
        assert "panicked" not in server.log_file.read_text()


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def broker(tmp_path):
    from brokering import Broker

    broker = Broker(tmp_path)
    broker.start()
    yield broker
    broker.stop()


@pytest.fixture(scope="module")
def driver():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def browser(driver):
    from browsing import launch

    return launch(driver)


@pytest.fixture(scope="module")
def speaker(tmp_path_factory):
    """The address of a sound server that plays to nowhere. Without one, Firefox refuses to play."""
    folder = tmp_path_factory.mktemp("sound")
    modules = ["-L", "module-null-sink norewinds=1", "-L", "module-native-protocol-unix auth-anonymous=1"]
    command = [program("pulseaudio"), "-n", "--exit-idle-time=-1", "--use-pid-file=no", "--log-target=null", *modules]
    with running(*command, env={"HOME": folder, "PULSE_RUNTIME_PATH": folder}):
        wait_for((folder / "native").exists)
        yield f"unix:{folder / 'native'}"


@pytest.fixture(scope="module")
def firefox(driver, speaker, tmp_path_factory):
    starter = tmp_path_factory.mktemp("firefox") / "start"
    command = [sys.executable, str(Path(__file__).with_name("firefox.py")), program("firefox-esr", "firefox")]
    starter.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    starter.chmod(0o755)
    firefox = driver.firefox.launch(
        channel="moz-firefox",
        executable_path=starter,
        env=os.environ | {"PULSE_SERVER": speaker},
        # Without names or a proxy, it reaches nothing but the address that it is given.
        firefox_user_prefs={"network.dns.disabled": True, "network.proxy.type": 0},
    )
    yield firefox
    firefox.close()


@contextmanager
def watched(browser):
    """Opens pages, none of which may have an error in a script, or reach a second site."""
    pages, faults, origins = [], [], set()

    def start(**options):
        page = browser.new_page(**{"viewport": {"width": 1280, "height": 900}} | options)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda note: re.search("Content.Security.Policy", note.text) and faults.append(note.text))
        page.on("request", lambda request: origins.update(re.findall(r"^(?:blob:)?\w+://([^/]*)", request.url)))
        pages.append(page)
        return page

    yield start
    for page in pages:
        page.close()
    assert (faults, len(origins) <= 1) == ([], True)


@pytest.fixture
def new_page(browser):
    with watched(browser) as start:
        yield start


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture(params=["chromium", "firefox"])
def any_page(request, driver):
    """`page`, once in Chromium and once in the system's Firefox.

    Take `any_page` in place of `page`, and use Playwright and `browsing` as ever. Sound and video play in both.
    `-k firefox` or `-k chromium` picks one browser.
    Firefox has no touch, CDP or `color_scheme`, and its screenshots break the page's policy, which fails the test.
    """
    with watched(request.getfixturevalue("firefox" if request.param == "firefox" else "browser")) as start:
        page = start()
        if request.param == "firefox":
            # Asking for the latency deadlocks Firefox now and then. This makes it an error every time.
            refusal = '{ get() { throw new Error("the latency was asked for"); } }'
            page.add_init_script(f'Object.defineProperty(AudioContext.prototype, "outputLatency", {refusal})')
        yield page
