"""What comes back from the server: a table with its answers, to be opened again, and a folder's own pictures."""

import codecs
import io
import subprocess

import pytest
from picturing import scene, write_folder, write_network
from PIL import Image
from serving import binary, running, starmesh
from test_server_anchors import HTTP, add, annotating, change, marks

ROWS = [f"{row % 7 / 10 + row // 30};0.{row * 7 % 10}" for row in range(60)]
MARKS = marks((0, 19, "tief"), (30, 49, "höher ↑"))


def answered(server, content, **options):
    url = add(server, "table.csv", content)
    change(url, input=options)
    change(url, marks=MARKS)
    return HTTP.get(url.replace("/v1/", "/page/") + "/outline").json(), HTTP.get(url + "/downloads/answers").content


@pytest.mark.parametrize(
    ("bom", "encoding", "end"),
    [
        (b"", "utf-8", "\n"),
        (b"", "utf-8", "\r"),
        (codecs.BOM_UTF8, "utf-8", "\r\n"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "\n"),
    ],
)
def test_a_download_is_written_as_its_file_was_and_opens_as_it_did(server, bom, encoding, end):
    lines = ["größe;confidence", *ROWS, ""]
    _, download = answered(server, bom + end.join(lines).encode(encoding))
    assert download.startswith(bom + f"größe;confidence;prediction;confidence_4;basis{end}".encode(encoding))
    assert [line.rsplit(";", 3)[0] for line in download[len(bom) :].decode(encoding).split(end)] == lines

    outline, again = answered(server, download)
    assert (outline["features"], again) == (["größe", "confidence"], download)
    assert "earlier answers: prediction, confidence_4, basis" in outline["notices"][0]


def test_an_older_encoding_gives_way_and_corrected_answers_are_kept(server):
    _, download = answered(server, "\n".join(["größe;y", *ROWS]).encode("cp1252"), encoding="windows-1252")
    assert download.startswith(codecs.BOM_UTF8) and "höher ↑" in download.decode()
    _, again = answered(server, download, label_column="prediction")
    assert again.decode("utf-8-sig").startswith("größe;y;prediction;confidence;basis;prediction_6;")


@pytest.mark.parametrize(
    ("text", "features"),
    [
        ("row,x,prediction,confidence,basis,ask\n0,1.5,a,0.9,label,0", "1 feature: x"),
        ("x,arm.prediction,arm.confidence,y\n1.5,3,0.9,2.5", "2 features: x, y"),
        ('{"x":1,"prediction":"a","confidence":1,"basis":"label","scores":{"a":1,"b":0}}', "1 feature: x"),
        ("x,prediction,confidence,ask\n1.5,a,0.9,2.5", "3 features: x, confidence, ask"),
    ],
)
def test_the_command_learns_from_no_answer_of_its_own(text, features):
    said = starmesh("label", stdin=text + "\n").stderr
    assert f"{features};" in said and ("earlier answers" in said) == ("confidence" not in features)


def test_the_command_says_which_subfolders_it_takes_for_classes(tmp_path):
    write_folder(tmp_path, 3).joinpath("tent").rename(tmp_path / "camera1")
    assert "classes: ball (2), box (2), camera1 (2); that leaves 3 images" in starmesh("label", tmp_path).stderr
    done = starmesh("label", tmp_path, "--unlabelled", "camera1")
    assert "classes: ball (2), box (2); that leaves 5 images" in done.stderr and ",camera1," not in done.stdout


def test_skipped_pictures_are_named_at_every_start(tmp_path):
    photos = write_folder(tmp_path / "photos", 1)
    for name in ["ball/0.jpg", "phone.HEIC"]:
        (photos / name).write_text("not a picture")
    command = [binary(), "annotate", photos, "--listen", "127.0.0.1:0"]
    for _ in range(2):
        with running(*command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
            line = next(line for line in process.stderr if line.startswith(("Open ", "starmesh: skipped")))
        assert "skipped 2 pictures that cannot be read: phone.HEIC, ball/0.jpg" in line


def test_only_a_folder_s_own_unchanged_pictures_are_served(serve, tmp_path):
    photos = write_folder(tmp_path / "photos", 1, labelled=0) / "unlabelled"
    scene("ball", 5).save(photos / "z.tif")
    with annotating(tmp_path, photos) as url:
        original = lambda row: HTTP.get(url.replace("/v1/", "/page/") + f"/pictures/{row}")
        assert original(0).content == (photos / "ball0.png").read_bytes()
        assert Image.open(io.BytesIO(original(3).content), formats=["PNG"]).tobytes() == scene("ball", 5).tobytes()
        (photos / "tent2.png").rename(photos / "box1.png")
        assert [original(row).status_code for row in [1, 2, 4, 2**64 - 1]] == [404] * 4

    # An uploaded table names a file that is there, by its whole path.
    (tmp_path / "index.csv").write_text(f"file\n{photos / 'ball0.png'}\n")
    table, net = tmp_path / "index.parquet", write_network(tmp_path / "net")
    assert starmesh("embed", tmp_path / "index.csv", "--thumbnails", "--embed", net, "-o", table).returncode == 0
    server = serve(env={"STARMESH_TOKEN": "0123456789abcdef"})
    assert server.request("GET", "/page/recordings/index.parquet/pictures/0").status_code == 401
    server.http.headers["Authorization"] = "Bearer 0123456789abcdef"
    page = f"/page/recordings/{server.upload(table)}"
    assert server.call("GET", page + "/outline")["is_gallery"]
    assert server.request("GET", page + "/pictures/0").status_code == 404
