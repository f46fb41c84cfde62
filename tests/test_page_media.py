"""Sound and video in the page, in Chromium and Firefox, and what the server makes for them."""

import re
import subprocess

import numpy as np
import pandas as pd
import pytest
import requests
from axe_playwright_python.sync_playwright import Axe
from browsing import GUTTER, enter, place, settle
from playwright.sync_api import expect
from scipy import signal
from scipy.io import wavfile
from serving import annotating, free_port, program, running, starmesh, wait_for

TOKEN = "0123456789abcdef"
FRAMES, NTSC = 240, 30000 / 1001
H264 = ["-c:v", "libx264", "-preset", "veryfast", "-pix_fmt", "yuv420p"]

# Keeps each piece of sound that the page gives to the browser, with its time.
OVERHEAR = """window.heard = [];
const { start } = AudioBufferSourceNode.prototype;
AudioBufferSourceNode.prototype.start = function (when) {
    heard.push({ when, rate: this.buffer.sampleRate, samples: [...this.buffer.getChannelData(0)] });
    start.call(this, when);
};"""

# The number in the colours of the frame that is shown.
SHOWN = """() => {
    const pen = new OffscreenCanvas(2, 1).getContext("2d");
    const video = document.querySelector("video");
    if (video.seeking || video.readyState < 2) return null;
    [0, 1].forEach((half) => pen.drawImage(video, 30 + 80 * half, 50, 20, 20, half, 0, 1, 1));
    const [, high, , , , low] = pen.getImageData(0, 0, 2, 1).data;
    return 16 * Math.floor(high / 16) + Math.floor(low / 16);
}"""

# Where a canvas has pixels whose parts are all in their ranges.
FIND = """([selector, [red, green, blue, opacity]]) => {
    const canvas = document.querySelector(selector);
    const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const [found, fits] = [[], (at, range) => range[0] <= data[at] && data[at] <= range[1]];
    for (let at = 0; at < data.length; at += 4) {
        if (fits(at + 3, opacity) && fits(at, red) && fits(at + 1, green) && fits(at + 2, blue)) found.push(at / 4);
    }
    return found.map((at) => `${at % width} ${Math.floor(at / width)}`).join(" ");
}"""


def pixels(page, selector, *ranges):
    """The x and y of each pixel whose red, green, blue and opacity are in these ranges."""
    return np.array(page.evaluate(FIND, [selector, ranges]).split(), int).reshape(-1, 2)


def cursor(page):
    """How far across the view it is."""
    found = pixels(page, "#chart", (122, 122), (65, 65), (0, 0), (255, 255))
    width = page.locator("#chart").bounding_box()["width"]
    return (np.median(found[:, 0]) + 0.5 - GUTTER) / (width - GUTTER) if len(found) else None


def drawn(page):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    expect(page.locator("#chart")).to_have_attribute("data-spectrogram", "sharp")


def sweep(page, start, end):
    """Selects by dragging low on the chart, which is signal however many rows of marks there are."""
    height = page.locator("#chart").bounding_box()["height"] - 40
    page.mouse.move(*place(page, start, height))
    page.mouse.down()
    page.mouse.move(*place(page, end, height), steps=2)
    page.mouse.up()
    page.mouse.move(0, 0)


def point_at(page, row, rows=FRAMES):
    page.mouse.move(*place(page, (row + 0.5) / rows, page.locator("#chart").bounding_box()["height"] - 40))


def shows(page, frame):
    expect(page.locator("#frame")).to_contain_text(f"Frame {frame} ·")
    wait_for(lambda: page.evaluate(SHOWN) == frame)


def write_sound(path, rate, samples):
    wavfile.write(path, rate, np.round(np.asarray(samples) * 32767).astype(np.int16))
    return path


def hiss(count):
    return np.random.default_rng(0).normal(0, 0.002, count)


def tone(hertz, rate, count):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(count) / rate)


def film(path, *flags, rate="30000/1001"):
    """A video whose left and right halves are greys that count its frames, in sixteens and in ones."""
    greys = np.stack(np.divmod(np.arange(FRAMES), 16), axis=1) * 16 + 8
    frames = greys.astype(np.uint8).repeat(80, axis=1)[:, None].repeat(120, axis=1)
    source = ["-f", "rawvideo", "-pix_fmt", "gray", "-s", "160x120", "-r", rate, "-i", "-"]
    subprocess.run(["ffmpeg", "-v", "error", *source, *flags, path], input=frames.tobytes(), check=True)
    return path


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    """At a rate that is not whole, with a sound track, and too large for one reply."""
    noise = ["-f", "lavfi", "-i", "anoisesrc=d=8", "-c:a", "aac"]
    padding = ["-b:v", "4M", "-maxrate", "4M", "-bufsize", "1M", "-x264-params", "nal-hrd=cbr"]
    return film(tmp_path_factory.mktemp("video") / "mouse.mp4", *noise, *H264, *padding)


def write_poses(path):
    """As DeepLabCut does. The nose crosses the picture, and the tail is lost from frame 100 on."""
    frame = np.arange(FRAMES)
    tail = np.where(frame < 100, 1.0, np.nan)
    parts = {"nose": (20 + frame / 2, 30 + 0 * frame), "tail": (80 * tail, 90 * tail)}
    columns = {
        ("DLC_resnet50", part, name): values
        for part, (x, y) in parts.items()
        for name, values in {"x": x, "y": y, "likelihood": 0.99 + 0 * frame}.items()
    }
    pd.DataFrame(columns).rename_axis(columns=["scorer", "bodyparts", "coords"]).to_csv(path)
    return path


@pytest.fixture
def proxied(serve, tmp_path):
    """The address of a server that has a token, under a prefix."""
    server, port = serve(env={"STARMESH_TOKEN": TOKEN}), free_port()
    folders = "".join(f"{kind}_temp_path {kind};" for kind in ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"])
    (tmp_path / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid pid; events {{}}
        http {{ access_log off; {folders} server {{
            listen 127.0.0.1:{port};
            location /starmesh/ {{ proxy_pass {server.url}/; proxy_set_header Host $http_host; }}
        }} }}""")
    with running(program("nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"):
        wait_for((tmp_path / "pid").exists)
        yield f"http://127.0.0.1:{port}/starmesh/"


def fetch(server, name, route, kind, **query):
    reply = server.request("GET", f"/page/recordings/{name}/{route}", params=query)
    assert reply.ok, reply.text
    return np.frombuffer(reply.content, kind)


def test_tiles_are_scipys_spectrogram_at_each_zoom(server, tmp_path):
    rate, count = 32000, 400_000
    sweeping = 0.4 * signal.chirp(np.arange(count) / rate, 100, count / rate, 15000)
    path = write_sound(tmp_path / "a.wav", rate, np.stack([sweeping + hiss(count), -sweeping], axis=1))
    name, samples = server.upload(path), wavfile.read(path)[1].astype(float)
    samples /= np.abs(samples).max()
    for step, number, zoom, window in [
        (2, 3, 1, 128),
        (32, 1, 1, 256),
        (1024, 1, 1, 512),
        (16384, 0, 1, 512),
        (512, 0, 4, 2048),
    ]:
        hop = min(step, window // 2)
        transform = signal.ShortTimeFFT(signal.get_window("hann", window), hop, rate, mfft=512 * zoom)
        columns = min(256, count // step - 256 * number)
        frames = {"p0": 256 * number * step // hop, "p1": (256 * number + columns) * step // hop}
        power = transform.spectrogram(samples.T, k_offset=hop // 2, **frames).mean(axis=0)[:257]
        pooled = power.reshape(257, columns, -1).max(axis=2).T * 4 / (window * 512 * zoom)
        tile = fetch(server, name, "spectrogram", np.uint8, step=step, number=number, zoom=zoom, channels="0,1")
        expected = np.clip(255 + 20 * np.log10(pooled), 0, 255)
        assert np.abs(tile[2:].reshape(256, 257)[:columns] - expected).max() < 0.6

    for query in [{"step": 3}, {"step": 2**63}, {"number": 2**64 - 1}, {"zoom": 0}, {"zoom": 64}, {"channels": "2"}]:
        query = {"step": 1, "number": 0, "zoom": 1, "channels": "0"} | query
        assert server.request("GET", f"/page/recordings/{name}/spectrogram", params=query).status_code == 400


@pytest.mark.parametrize(("rate", "speed", "hertz"), [(4000, 1, 150), (250_000, 0.1, 70_000), (250_000, 1, 5000)])
def test_sound_of_any_rate_comes_at_the_browsers(server, tmp_path, rate, speed, hertz):
    # What is too high to be played must not fold down among what is.
    too_high = tone(60_000, rate, rate) if rate * speed > 48000 else 0
    path = write_sound(tmp_path / "a.wav", rate, (tone(hertz, rate, rate) + too_high) / 10)
    name, step, peak = server.upload(path), rate * speed / 48000, wavfile.read(path)[1].max() / 32767
    pieces = [
        fetch(server, name, "sound", "<f4", first=500 + at * step, step=step, count=999, channels=0) for at in (0, 999)
    ]
    expected = 0.05 / peak * np.sin(2 * np.pi * hertz * (500 + np.arange(1998) * step) / rate)
    assert np.abs(np.concatenate(pieces) - expected).max() < 0.005
    for query in [{"step": 0}, {"step": "NaN"}, {"step": 1e9}, {"first": -1}, {"count": 0}, {"channels": ""}]:
        query = {"first": 0, "step": 1, "count": 9, "channels": 0} | query
        assert server.request("GET", f"/page/recordings/{name}/sound", params=query).status_code == 400


def test_sound_that_is_read_in_blocks_has_the_rows_of_the_command(server, tmp_path):
    samples = np.stack([tone(440, 44100, 60_000) * (np.arange(60_000) // 10_000 % 2), hiss(60_000)], axis=1)
    samples[33_333, 1] = np.nan
    wavfile.write(tmp_path / "a.wav", 44100, samples.astype(np.float32))
    name = server.upload(tmp_path / "a.wav")
    marks = [{"first": 41_000, "last": 49_000, "label": "rest"}, {"first": 51_000, "last": 59_000, "label": "tone"}]
    server.call("PATCH", f"/v1/recordings/{name}", json={"marks": marks})
    download = lambda kind: server.request("GET", f"/v1/recordings/{name}/downloads/{kind}").text
    (tmp_path / "marks.csv").write_text(download("marks"))
    starmesh("propagate", "a.wav", "--labels", "marks.csv", "--events", "events.csv", "--no-rows", cwd=tmp_path)
    assert download("segments") == (tmp_path / "events.csv").read_text()
    view = server.call("GET", f"/page/recordings/{name}/view?start=0&step=64&count=937&channels=0,1")
    blocks = samples[: 937 * 64].astype(np.float32).reshape(937, 64, 2)
    assert [lane["high"] for lane in view["lanes"]] == np.nanmax(blocks, axis=1).T.tolist()
    assert [lane["low"] for lane in view["lanes"]] == np.nanmin(blocks, axis=1).T.tolist()
    assert view["seconds"] == pytest.approx(np.arange(937) * 64 / 44100, abs=1e-6)


def test_a_short_call_is_drawn_where_it_is_at_every_zoom(any_page, server, tmp_path):
    page, rate, count, call = any_page, 32000, 2**20, 640
    samples = hiss(count)
    samples[(count - call) // 2 : (count + call) // 2] += tone(12_000, rate, call) * signal.get_window("hann", call)
    # A whistle at each end of the band shows where those are.
    samples += (tone(100, rate, count) + tone(15_900, rate, count)) / 2
    page.goto(f"{server.url}/#recording/{server.upload(write_sound(tmp_path / 'bat.wav', rate, samples / 2))}")
    drawn(page)
    page.locator("#chart").focus()
    box = page.locator("#chart").bounding_box()
    middle = (GUTTER + box["width"]) / 2
    for halvings, span in [(0, count), (4, count / 2**4), (4, count / 2**8)]:
        for _ in range(halvings):
            page.keyboard.press("ArrowUp")
        drawn(page)
        ink = pixels(page, "#chart", (18, 26), (28, 36), (42, 50), (150, 255))
        ink = ink[ink[:, 0] > box["width"] / 3]
        whistles = ink[ink[:, 0] > 0.9 * box["width"], 1]
        top, height = whistles.min(), np.ptp(whistles)
        own = ink[(ink[:, 1] > top + height / 10) & (ink[:, 1] < top + 0.9 * height)]
        assert own.mean(axis=0) == pytest.approx([middle, top + height / 4], abs=2.5)
        assert np.ptp(own[:, 0]) <= 4 + (call + 256) / span * (box["width"] - GUTTER)
        assert np.ptp(own[:, 1]) < height / 8


def test_a_finchs_song_is_heard_slowed_looped_and_marked(any_page, server, data):
    page, song = any_page, data / "natural/finch/gy6or6-0808.flac"
    page.add_init_script(OVERHEAR)
    page.goto(f"{server.url}/#recording/{server.upload(song)}")
    drawn(page)
    play = page.locator("#play")
    page.get_by_label("Speed").select_option("1/2×")
    sweep(page, 0.1, 0.11)
    page.keyboard.press("Shift+Space")
    wait_for(lambda: cursor(page) == pytest.approx(0.11, abs=0.002))
    expect(play).to_have_text("Play")
    enter(page, "song")
    settle(page)

    # Without a sound card Firefox plays nothing, and the page says so.
    if pieces := page.evaluate("heard"):
        [mark] = server.call("GET", "/v1/recordings/gy6or6-0808.flac")["marks"]
        decode = ["ffmpeg", "-v", "error", "-i", song, "-f", "f32le", "-"]
        own = np.frombuffer(subprocess.run(decode, check=True, capture_output=True).stdout, "<f4")
        slowed = signal.resample_poly(own[mark["first"] : mark["last"] + 1], pieces[0]["rate"], 32000 // 2)
        heard = np.concatenate([piece["samples"] for piece in pieces])
        assert len(heard) == len(slowed) and np.corrcoef(heard, slowed)[0, 1] > 0.99
    else:
        assert page.context.browser.browser_type.name == "firefox"

    page.get_by_role("button", name="Loop").click()
    page.get_by_label("Frequencies").select_option("to 8 kHz")
    page.reload()
    drawn(page)
    expect(page.get_by_label("Speed")).to_have_value("0.5")
    expect(page.get_by_label("Frequencies")).to_have_value("2")
    sweep(page, 0.5, 0.51)
    play.click()
    wait_for(lambda: cursor(page) > 0.505)
    wait_for(lambda: cursor(page) < 0.505)
    expect(play).to_have_text("Stop")
    page.keyboard.press("Escape")
    expect(play).to_have_text("Play")

    # From the cursor on, the view turns like a page.
    page.get_by_role("button", name="Loop").click()
    for key in ["ArrowUp"] * 7 + ["Home", "Shift+Space"]:
        page.keyboard.press(key)
    wait_for(lambda: (cursor(page) or 0) > 0.5)
    wait_for(lambda: 0 < (cursor(page) or 1) < 0.5)
    page.keyboard.press("Shift+Space")
    expect(play).to_have_text("Play")


def test_a_video_beside_its_poses_keeps_in_step(any_page, video, tmp_path):
    page = any_page
    (tmp_path / "mouse.mp4").hardlink_to(video)
    table = write_poses(tmp_path / "mouseDLC_resnet50_fieldMay1shuffle1_1000.csv")

    def points():
        """In the video's own pixels."""
        found = pixels(page, "#screen canvas", (0, 255), (0, 255), (0, 255), (200, 255)) + 0.5
        box = page.locator("#screen").bounding_box()
        size = np.array([box["width"], box["height"]])
        found = (found - size / 2) / min(size / [160, 120]) + [80, 60]
        return [
            own.mean(axis=0).round().tolist() for own in (found[found[:, 1] < 60], found[found[:, 1] > 60]) if len(own)
        ]

    with annotating(tmp_path, table) as url:
        page.goto(url)
        shows(page, 0)
        layout = [page.locator(part).bounding_box() for part in ("#chart", "#video")]
        assert all(box["y"] + box["height"] <= 900 for box in layout)
        point_at(page, 80)
        shows(page, 80)
        wait_for(lambda: points() == [[60, 30], [80, 90]])
        point_at(page, 230)
        shows(page, 230)
        wait_for(lambda: points() == [[135, 30]])
        page.keyboard.type("..,.")
        shows(page, 232)
        page.keyboard.type("." * 12)
        shows(page, FRAMES - 1)
        page.keyboard.type("<<<")
        shows(page, 236)
        enter(page, "rear")
        settle(page)
        marks = requests.get(f"{url.split('#')[0]}v1/recordings/{table.name}", timeout=60).json()["marks"]
        assert [(mark["first"], mark["last"]) for mark in marks] == [(236, 239)]
        page.get_by_role("button", name="Points").click()
        wait_for(lambda: points() == [])

        sweep(page, 30.5 / FRAMES, 50.5 / FRAMES)
        page.locator("video").evaluate("(video) => video.addEventListener('playing', () => (wasMuted = video.muted))")
        page.keyboard.press("Shift+Space")
        wait_for(lambda: page.evaluate("window.wasMuted") is False)
        expect(page.locator("#play")).to_have_text("Play")
        shows(page, 50)
        page.keyboard.press("Escape")

        for typed in ["", "1.001"]:
            page.get_by_label("Offset").fill(typed)
            page.keyboard.press("Enter")
        point_at(page, 100)
        shows(page, 130)
        point_at(page, 230)
        expect(page.locator("#video-note")).to_contain_text("no picture at this time")
        assert [page.locator(part).bounding_box()["width"] for part in ("#chart", "#video")] == [
            box["width"] for box in layout
        ]

        page.reload()
        expect(page.get_by_label("Offset")).to_have_value("1.001")
        point_at(page, 10)
        shows(page, 40)
        (tmp_path / "mouse.mp4").rename(tmp_path / "moved.mp4")
        page.reload()
        expect(page.locator("#video-note")).to_contain_text(re.compile("no longer where it was.*--video"))
        (tmp_path / "moved.mp4").rename(tmp_path / "mouse.mp4")
        expect(page.locator("#video-note")).to_be_empty()
        page.get_by_label("Remove the video").dblclick()
        page.get_by_role("dialog").get_by_role("button", name="Remove the video").click()
        expect(page.locator("#video")).to_be_hidden()
    assert (tmp_path / "mouse.mp4").exists() and not list(tmp_path.glob("starmesh-data/**/*.mp4"))


def test_a_video_is_sent_through_a_proxy_and_converted_as_the_page_says(any_page, proxied, tmp_path):
    page = any_page
    # At 50 Hz, with a gap of two seconds.
    seconds = 1.7e9 + np.r_[0:100, 200:300] / 50
    pd.DataFrame({"time": seconds, "force": hiss(200)}).to_csv(tmp_path / "lift.csv", index=False)
    old = film(tmp_path / "old camera.avi", "-c:v", "mpeg4", "-q:v", "2", rate="25")
    page.goto(proxied)
    page.get_by_label("Token", exact=True).fill(TOKEN)
    page.keyboard.press("Enter")
    expect(page.locator("#welcome")).to_be_visible()
    page.locator("#file").set_input_files([old, tmp_path / "lift.csv"])
    expect(page.locator("#video-note")).to_contain_text("cannot play “old camera.avi”")
    command = page.locator("#video-note pre").inner_text()
    subprocess.run(["sh", "-c", command], cwd=tmp_path, check=True, capture_output=True)

    page.locator("#video-file").set_input_files(tmp_path / "lift.csv")
    page.get_by_role("button", name="Replace it").click()
    expect(page.locator("#toast")).to_contain_text("is not a video file")
    page.locator("#file").set_input_files(tmp_path / "old camera.mp4")
    page.get_by_role("button", name="Replace it").click()
    shows(page, 0)
    for row, frame in [(91, 45), (110, 105)]:
        point_at(page, row, 200)
        shows(page, frame)
    page.keyboard.press(".")
    shows(page, 106)
    expect(page.get_by_role("button", name="Points")).to_be_hidden()


def test_a_recording_that_is_a_video_has_its_player(any_page, tmp_path):
    film(tmp_path / "yard.webm", "-c:v", "libvpx", "-b:v", "300k", "-pix_fmt", "yuv420p", rate="24")
    with annotating(tmp_path, "yard.webm", "--fps", "2") as url:
        any_page.goto(url)
        shows(any_page, 0)
        point_at(any_page, 7, 20)
        shows(any_page, 84)
        any_page.mouse.down()
        any_page.mouse.up()
        any_page.get_by_label("Next frame").click()
        shows(any_page, 85)


def test_each_file_of_a_study_has_its_video_and_review_plays_each_bout(page, video, tmp_path):
    (study := tmp_path / "study").mkdir()
    for number, name in enumerate("ab"):
        (study / f"{name}.mp4").hardlink_to(video)
        level = (np.arange(FRAMES) + 10 * number) // 30 % 2
        pd.DataFrame({"speed": level + hiss(FRAMES)}).to_csv(study / f"{name}.csv", index=False)
    (tmp_path / "marks.csv").write_text("file,start_row,end_row,label\na,0,29,rest\na,30,59,run\n")
    with annotating(tmp_path, "study", "--labels", "marks.csv") as url:
        page.goto(url.split("#")[0] + "#recording/study%2Fb")
        expect(page.locator("#video-name")).to_have_text("b.mp4")
        settle(page)
        page.get_by_role("button", name="Review").first.click()
        expect(page.locator("#hint")).to_contain_text("sure")
        page.get_by_label("Play each").check()
        page.locator("#chart").press("Space")
        expect(page.locator("#play")).to_have_text("Stop")
        expect(page.locator("#play")).to_have_text("Play")
        shows(page, int(page.get_by_label("Last row").input_value()))
        results = Axe().run(page, "#transport, #video")
        assert results.violations_count == 0, results.generate_report()


def test_a_video_is_served_in_ranges_and_only_for_its_ticket(serve, video, tmp_path):
    server, whole = serve(env={"STARMESH_TOKEN": TOKEN}), video.read_bytes()
    server.http.headers["Authorization"] = f"Bearer {TOKEN}"
    name, other = (server.upload(write_sound(tmp_path / f"{n}.wav", 8000, hiss(n))) for n in (100, 200))
    route, guest = f"/page/recordings/{name}/video", server.session()
    send = lambda body, file="a.mp4": server.request("POST", f"{route}/upload", params={"file": file}, data=body)
    assert [send(b"x", file).status_code for file in ("../a.mp4", "a.html")] == [400, 400]
    assert guest.post(f"{server.url}{route}/upload?file=a.mp4", data=b"x").status_code == 401
    assert send(whole).ok
    record = server.call("GET", route)
    assert record["frames"] == [[FRAMES, pytest.approx(1 / NTSC)]]

    def get(ticket=record["ticket"], name=name, **headers):
        return guest.get(f"{server.url}/page/recordings/{name}/video/file", params={"ticket": ticket}, headers=headers)

    assert get().content == whole
    for asked, part in {"5-9": whole[5:10], "-7": whole[-7:], f"{len(whole) - 3}-": whole[-3:]}.items():
        reply = get(Range=f"bytes={asked}")
        assert (reply.status_code, reply.content) == (206, part)
    assert get(Range=f"bytes={len(whole)}-").status_code == 416
    refused = [get(""), get("0" * 32), get(name=other), get(name="nothing"), guest.get(server.url + route)]
    assert [reply.status_code for reply in refused] == [403, 403, 403, 403, 401]
    assert server.request("PATCH", route, json={"offset": 1, "path": str(video)}).status_code == 400

    # A header that is cut short or damaged only leaves the rate unknown.
    header = whole.rindex(b"moov")
    for damaged in [b"", whole[: header + 300], whole[:header] + bytes(900), b"\x1a\x45\xdf\xa3" + b"\xff" * 99]:
        assert send(damaged).ok and server.call("GET", route)["frames"] is None
    assert get().status_code == 403
    assert server.request("DELETE", route).ok and not list(server.data.glob("recordings/*/video"))


@pytest.mark.parametrize(
    ("name", "flags", "frames"),
    [
        ("a.mp4", ["-vf", "setpts='if(lt(N,60),N,2*N-60)'", "-vsync", "passthrough"], [[60, 0.04], [179, 0.08]]),
        ("a.mp4", ["-movflags", "frag_keyframe+empty_moov"], [[1, 0.04]]),
        ("a.mkv", [], [[1, 0.04]]),
    ],
)
def test_the_lengths_of_frames_are_read_from_the_header(server, tmp_path, name, flags, frames):
    route = f"/page/recordings/{server.upload(write_sound(tmp_path / 'a.wav', 8000, hiss(99)))}/video"
    body = film(tmp_path / name, *H264, *flags, rate="25").read_bytes()
    server.request("POST", f"{route}/upload", params={"file": name}, data=body)
    assert server.call("GET", route)["frames"] == frames


def test_the_command_takes_the_video_that_is_named_or_else_the_one_beside(tmp_path):
    for name in ["a.avi", "a.MP4", "a.1.mp4", "other.mov"]:
        (tmp_path / name).touch()
    for number, name in enumerate(["a.csv", "a.1.csv", "a.2.csv", "ab.csv"]):
        (tmp_path / name).write_text(f"x\n{number}\n")

    def video_of(*args):
        with annotating(tmp_path, *args) as url:
            record = requests.get(url.replace("#recording", "page/recordings") + "/video", timeout=60).json()
            return record and record["name"]

    assert [video_of(name) for name in ["a.csv", "a.1.csv", "a.2.csv", "ab.csv"]] == ["a.MP4", "a.1.mp4", None, None]
    assert [video_of("a.csv", "--video", "other.mov"), video_of("a.csv")] == ["other.mov"] * 2
    with annotating(tmp_path, "a.csv") as url:
        assert requests.delete(url.replace("#recording", "page/recordings") + "/video", timeout=60).ok
    assert video_of("a.csv") is None
    for args, message in [
        (["--video", "none.mp4"], "none.mp4"),
        (["--video", "ab.csv"], "not a video"),
        (["ab.csv", "--video", "a.avi"], "one FILE"),
    ]:
        done = starmesh("annotate", "a.csv", *args, "--listen", "127.0.0.1:0", cwd=tmp_path)
        assert done.returncode and message in done.stderr
