"""`--embed` and `starmesh embed`: on a tiny network, on a hub of our own, and on the real weights."""

import hashlib
import io
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import starmesh as package
from picturing import noise_picture, write_folder, write_network
from serving import free_port, starmesh

COMMIT = "c0ffee" * 6 + "abcd"


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return write_folder(tmp_path_factory.mktemp("photos"), 10)


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    return write_network(tmp_path_factory.mktemp("network"))


def refusal(*args, status=2, **options):
    done = starmesh(*args, **options)
    assert done.returncode == status and "panicked" not in done.stderr, done.stderr
    return done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("model", ["resnet18", "dinov2-small"])
def test_real_weights_give_what_pytorch_does(model, tmp_path):
    """`experiments/images` recorded the expected rows, with timm and transformers."""
    expected = np.load(Path(__file__).parent / "data/embeddings.npz")
    for number, (width, height) in enumerate(expected["sizes"]):
        noise_picture(width, height).save(tmp_path / f"{number}.png")
    done = starmesh("embed", tmp_path, "--embed", model, "-o", tmp_path / "rows.npy", timeout=900)
    if "cannot download" in done.stderr:
        pytest.skip(f"the real weights of {model} were not tested: {done.stderr}")
    assert done.returncode == 0, done.stderr
    errors = np.linalg.norm(np.load(tmp_path / "rows.npy") - expected[model], axis=1)
    assert (errors < 0.01 * np.linalg.norm(expected[model], axis=1)).all()


def test_a_folder_and_its_saved_embeddings_give_the_same_right_answers(label, photos, network, tmp_path):
    answers = label(photos, "--embed", network)
    assert all(Path(row.file).name.startswith(row.prediction) for row in answers.itertuples()) and len(answers) == 30
    for name, threads in [("rows.parquet", 2), ("rows.npy", 1)]:
        done = starmesh("embed", photos, "--embed", network, "-o", tmp_path / name, "--threads", threads)
        assert done.returncode == 0, done.stderr
    table = pd.read_parquet(tmp_path / "rows.parquet")
    assert list(table) == ["file", "label", "embedding"] and table.label.count() == 6
    assert np.array_equal(np.stack(table.embedding), np.load(tmp_path / "rows.npy"))
    assert label(tmp_path / "rows.parquet").equals(answers)
    assert (
        starmesh("propagate", photos, "--embed", network).stdout
        == starmesh("propagate", tmp_path / "rows.parquet").stdout
    )


def test_python_reads_what_the_command_saves(photos, network, tmp_path):
    starmesh("embed", photos, "--embed", network, "-o", tmp_path / "rows.npy")
    table = package.read(photos, embed=network)
    assert np.array_equal(table.rows, np.load(tmp_path / "rows.npy")) and table.labels[:3] == ["ball", "ball", "box"]


def test_the_numbers_of_a_list_stay_out_of_the_saved_features(photos, network, tmp_path):
    (tmp_path / "list.csv").write_text(f"file,size\n{photos}/ball/ball0.png,3.5\n{photos}/box/box1.png,7.5\n")
    assert starmesh("embed", tmp_path / "list.csv", "--embed", network, "-o", tmp_path / "a.parquet").returncode == 0
    assert starmesh("label", tmp_path / "a.parquet").stdout.startswith("row,file,size,")


def test_pixels_come_with_a_suggestion(photos, network):
    flags = [[], ["--image-size", 8], ["--embed", network]]
    assert ["--embed resnet18" in starmesh("label", photos, *each).stderr for each in flags] == [True, False, False]


def test_a_state_keeps_to_its_weights(label, photos, tmp_path):
    first, copy, other = (write_network(tmp_path / name, seed) for name, seed in [("a", 0), ("b", 0), ("c", 1)])
    state, new = tmp_path / "s.state", photos / "unlabelled"
    label(photos, "--embed", first, "--state", state)
    assert "; embedded by " in starmesh("inspect", state).stdout
    for flags in [["--from", state], ["--state", state, "--embed", copy]]:
        assert all(row.file.startswith(row.prediction) for row in label(new, *flags).itertuples())
    starmesh("embed", new, "--embed", other, "-o", tmp_path / "other.parquet")
    for flag in ["--state", "--from"]:
        assert "give --embed the same weights" in refusal("label", new, flag, state, "--embed", other)
        assert "give --embed the same weights" in refusal("label", tmp_path / "other.parquet", flag, state)
    assert "without --patches" in refusal("label", new, "--state", state, "--patches")
    write_network(copy, 2)
    assert "the same weights" in refusal("label", new, "--state", state)
    label(photos, "--state", tmp_path / "pixels.state")
    assert "learned from pixels" in refusal("label", new, "--state", tmp_path / "pixels.state", "--embed", first)


@pytest.mark.filterwarnings("ignore:no column is named")
def test_only_patches_see_the_edge_of_a_picture(network, tmp_path):
    picture = noise_picture(200, 50)
    picture.save(tmp_path / "1.png")
    picture.paste("white", (0, 0, 40, 50))
    picture.save(tmp_path / "2.png")
    assert np.array_equal(*package.read(tmp_path, embed=network).rows)
    assert not np.allclose(*package.read(tmp_path, embed=network, patches=True).rows)


def test_a_broken_image_is_one_bad_row(label, network, tmp_path):
    write_folder(tmp_path / "in", 3)
    (tmp_path / "in/unlabelled/bad.png").write_text("no image")
    for number, size in enumerate([(1, 1), (3000, 1), (2, 900)]):
        noise_picture(*size).save(tmp_path / f"in/unlabelled/odd{number}.png")
    output = ["-o", tmp_path / "rows.npy"]
    assert '"unlabelled/bad.png"' in refusal("embed", tmp_path / "in", "--embed", network, *output, status=1)
    assert sorted(os.listdir(tmp_path)) == ["in", "rows.partial.npy"]
    answers = label(tmp_path / "in", "--embed", network, "--on-bad-row", "skip")
    assert answers.row[answers.basis == "none"].tolist() == ["6"] and len(answers) == 13


def test_misuse_and_unfit_networks_are_refused(photos, network, tmp_path):
    (tmp_path / "a.csv").write_text("x,label\n1,a\n")
    assert "is for images and video" in refusal("label", tmp_path / "a.csv", "--embed", network)
    assert "is for pixels" in refusal("label", photos, "--embed", network, "--image-size", 8)
    assert "is for video" in refusal("label", photos, "--fps", 1)
    assert "resnet18, dinov2-small, a folder" in refusal("label", photos, "--embed", "resnet")
    assert ".parquet or .npy" in refusal("embed", photos, "--embed", network, "-o", tmp_path / "a.txt")
    unfit = write_network(tmp_path / "net", **{"layer2.0.conv1.weight": np.zeros((16, 5, 3, 3))})
    assert "layer2.0.conv1.weight has the shape" in refusal("label", photos, "--embed", unfit)
    (unfit / "model.safetensors").write_bytes((network / "model.safetensors").read_bytes()[:-9])
    assert "damaged" in refusal("label", photos, "--embed", unfit)
    (unfit / "config.json").write_text('{"model_type": "bert"}')
    assert '"bert"' in refusal("label", photos, "--embed", unfit)


@pytest.fixture
def hub(network, tmp_path):
    """A hub on this machine that has the tiny network as `us/tiny`, with the environment that leads to it."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append((self.command, self.headers["authorization"]))
            is_known = self.path.startswith("/us/tiny/resolve/")
            body = (network / Path(self.path).name).read_bytes()
            self.send_response(200 if is_known else 404)
            self.send_header("etag", f'"{server.tag or hashlib.sha256(body).hexdigest()}"')
            self.send_header("x-repo-commit", COMMIT)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.tag = [], None
        server.env = {"HF_HOME": str(tmp_path / "home"), "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.shutdown()


def test_weights_are_fetched_once_into_the_standard_cache(hub, photos, network, tmp_path):
    command = ["label", photos, "--embed", "us/tiny"]
    done = starmesh(*command, "--state", tmp_path / "s.state", env=hub.env | {"HF_TOKEN": "made-up"})
    assert done.stdout == starmesh("label", photos, "--embed", network).stdout != ""
    assert hub.requests == [("HEAD", "Bearer made-up"), ("GET", "Bearer made-up")] * 2
    cached = tmp_path / "home/hub/models--us--tiny"
    assert (cached / "refs/main").read_text() == COMMIT
    assert (cached / "snapshots" / COMMIT / "config.json").read_text() == (network / "config.json").read_text()
    assert starmesh(*command, env=hub.env).stdout == done.stdout
    elsewhere = hub.env | {"HF_HUB_CACHE": str(tmp_path / "empty")}
    assert "give it to --embed" in refusal("label", photos, "--state", tmp_path / "s.state", env=elsewhere)
    assert "HF_HUB_OFFLINE" in refusal(*command, env=elsewhere | {"HF_HUB_OFFLINE": "1"})
    assert len(hub.requests) == 4


def test_a_failed_download_says_what_to_do(hub, photos, tmp_path):
    command = ["label", photos, "--embed", "us/tiny"]
    assert "check the name" in refusal("label", photos, "--embed", "us/other", env=hub.env)
    assert "into a folder" in refusal(*command, env=hub.env | {"HF_ENDPOINT": f"http://127.0.0.1:{free_port()}"})
    for hub.tag, words in [("0" * 64, "damaged on the way"), ("../outside", "not that of a model hub")]:
        assert words in refusal(*command, env=hub.env)
    assert not [path for path in (tmp_path / "home").rglob("*") if path.is_file()]


def test_a_jpeg_that_is_cut_short_is_a_bad_row_and_one_with_more_after_it_is_not(tmp_path):
    (tmp_path / "photos").mkdir()
    whole = io.BytesIO()
    noise_picture(64, 64).save(whole, "JPEG", comment=b"\xff\xd9")
    whole = whole.getvalue()
    for name, data in {"cut": whole[: len(whole) // 2], "longer": whole + b"\xff\xda more", " whole": whole}.items():
        (tmp_path / f"photos/{name}.jpg").write_bytes(data)
    done = starmesh("label", tmp_path / "photos", "--on-bad-row", "skip")
    assert '"cut.jpg": the file is cut short' in done.stderr and done.stderr.count("cannot read the image") == 1


def test_folders_that_may_not_be_classes(label, tmp_path):
    for folder in ["cat/2024", "dog/2024", "unlabelled/day1"]:
        (tmp_path / "photos" / folder).mkdir(parents=True)
        noise_picture(8, 8).save(tmp_path / "photos" / folder / "a.png")
    assert '"cat/2024" and "dog/2024" are one class' in starmesh("label", tmp_path / "photos").stderr
    assert label(tmp_path / "photos/unlabelled").basis.tolist() == ["none"]
