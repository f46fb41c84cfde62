"""Video, through ffmpeg."""

import functools
import io
import os
import shutil
import signal
import socket
import subprocess
import threading
import time
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pandas as pd
import pytest
from picturing import scene, write_network, write_video
from serving import binary, starmesh

TRUTH = ["ball"] * 20 + ["box"] * 20 + ["ball"] * 20 + ["box"] * 20
FRAMES = [scene(shape, number, (64, 48)) for number, shape in enumerate(TRUTH)]
SMALL = ["--image-size", 4]


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("video") / "yard.mkv", FRAMES, 10)


def times(output):
    return pd.read_csv(io.StringIO(output)).time.tolist()


def test_frames_equal_their_images_and_have_times(video, tmp_path):
    (tmp_path / "frames").mkdir()
    for number, frame in enumerate(FRAMES):
        frame.save(tmp_path / f"frames/{number}.png")
    embed = ["embed", "--embed", write_network(tmp_path / "net"), "-o"]
    starmesh(*embed, tmp_path / "frames.npy", tmp_path / "frames")
    for flags, step in [([], 1), (["--fps", 2], 5), (["--fps", 50], 1)]:
        assert starmesh(*embed, tmp_path / "video.parquet", video, *flags).returncode == 0
        table = pd.read_parquet(tmp_path / "video.parquet")
        assert np.array_equal(np.stack(table.embedding), np.load(tmp_path / "frames.npy")[::step])
        assert table.time.astype(float).tolist() == [number / 10 for number in range(0, 80, step)]


def test_an_uneven_video_keeps_its_own_times(tmp_path):
    uneven = ["-vf", "select='lt(n,3)+gte(n,77)'", "-c:v", "ffv1"]
    done = starmesh("label", write_video(tmp_path / "a.mkv", FRAMES, 10, *uneven), *SMALL)
    assert times(done.stdout) == [0, 0.1, 0.2, 7.7, 7.8, 7.9]


@pytest.mark.parametrize("command", ["label", "propagate"])
def test_marks_in_time_give_events_in_time(command, tmp_path):
    video = write_video(tmp_path / "yard.mp4", FRAMES, 10, "-c:v", "mpeg4", "-q:v", "2")
    (tmp_path / "marks.csv").write_text("start_time,end_time,label\n0,1.5,ball\n2,3.5,box\n")
    flags = ["--embed", write_network(tmp_path / "net"), "--labels", tmp_path / "marks.csv"]
    done = starmesh(command, video, *flags, "--events", tmp_path / "events.csv")
    assert (pd.read_csv(io.StringIO(done.stdout)).prediction == TRUTH).mean() > 0.9
    events = pd.read_csv(tmp_path / "events.csv").drop_duplicates("start")
    assert events["class"].tolist() == TRUTH[::20] and np.allclose(events.start, [0, 2, 4, 6], atol=0.35)


@pytest.mark.parametrize("name", ["-i.mkv", "concat:a.mkv|a.mkv", "pipe:0.mkv", "frame%d.mkv"])
def test_a_name_is_only_a_name(name, video, tmp_path):
    shutil.copy(video, tmp_path / name)
    assert times(starmesh("label", *SMALL, "--fps", 0.25, "--", name, cwd=tmp_path).stdout) == [0, 4]


def test_what_is_no_video_is_refused(video, tmp_path):
    shutil.copy(video, tmp_path / "a.mkv")
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile a.mkv\n")
    (tmp_path / "text.mp4").write_text("no video")
    for name, words in [("list.mp4", "refers to other files"), ("text.mp4", "cannot read this as a video")]:
        done = starmesh("label", name, cwd=tmp_path)
        assert (done.returncode, done.stdout, name in done.stderr, words in done.stderr) == (1, "", True, True)
    done = starmesh("label", "--camera", f"file://{video}")
    assert (done.returncode, "takes a device, or an address" in done.stderr) == (2, True)
    done = starmesh("label", video, env={"PATH": str(tmp_path)})
    assert (done.returncode, "apt install ffmpeg" in done.stderr) == (2, True)


def test_a_video_that_is_cut_short_says_so(video, tmp_path):
    (tmp_path / "cut.mkv").write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    done = starmesh("label", tmp_path / "cut.mkv", *SMALL)
    assert 20 < len(times(done.stdout)) < 60 and "frames may be missing" in done.stderr


def test_a_pipe_and_a_stream_are_read(video):
    flags = [*map(str, SMALL), "--fps", "0.5"]
    command = [binary(), "label", "--input-format", "video", *flags]
    assert times(
        subprocess.run(command, input=video.read_bytes(), capture_output=True, check=True).stdout.decode()
    ) == [0, 2, 4, 6]
    with HTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=video.parent)) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        address, direct = (
            f"http://me:made-up@127.0.0.1:{server.server_port}",
            {"no_proxy": "*", "PATH": os.environ["PATH"]},
        )
        try:
            found, lost = (
                starmesh("label", "--camera", f"{address}/{name}", *flags, env=direct) for name in ["yard.mkv", "x"]
            )
        finally:
            server.shutdown()
    assert times(found.stdout) == [0, 2, 4, 6]
    assert (lost.returncode, "404" in lost.stderr, "made-up" in lost.stderr) == (1, True, False)


def test_a_stalled_stream_leaves_no_ffmpeg_behind(video):
    with socket.create_server(("127.0.0.1", 0)) as server:
        command = [binary(), "label", "--camera", f"tcp://127.0.0.1:{server.getsockname()[1]}", "--image-size", "4"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as run, server.accept()[0] as ffmpeg:
            ffmpeg.sendall(video.read_bytes()[: video.stat().st_size * 9 // 10])
            assert run.stdout.readline()
            time.sleep(0.5)
            run.send_signal(signal.SIGINT)
            run.communicate(timeout=20)
            ffmpeg.settimeout(20)
            assert ffmpeg.recv(1) == b""


def test_marks_that_could_be_misread_are_named(video, tmp_path):
    def label(marks, *videos):
        (tmp_path / "marks.csv").write_text(f"start_time,end_time,label\n{marks},ball\n")
        return starmesh("label", *videos, *SMALL, "--labels", tmp_path / "marks.csv")

    done = label("0:00,0:01", video)
    assert (done.returncode, done.stdout, "minutes and seconds, or hours" in done.stderr) == (1, "", True)
    done = label("0:00:00,0:00:01", video)
    assert (done.stdout.count("given"), "starts again" in done.stderr) == (11, False)
    done = label("0,1", video, video)
    assert (done.returncode, done.stdout.count("given"), "column `file`" in done.stderr) == (1, 11, True)


def test_embeddings_outlive_a_mark_that_fps_passes_over(video, tmp_path):
    (tmp_path / "marks.csv").write_text("start_time,end_time,label\n0.2,0.8,ball\n")
    flags = ["--embed", write_network(tmp_path / "net"), "--fps", 1, "--labels", "marks.csv", "-o", "yard.parquet"]
    done = starmesh("embed", video, *flags, cwd=tmp_path)
    assert (done.returncode, "--fps" in done.stderr, "yard.partial.parquet" in done.stderr) == (1, True, True)
    assert len(pd.read_parquet(tmp_path / "yard.partial.parquet")) == 8 and not (tmp_path / "yard.parquet").exists()
