"""Public data sets load as they are published, with the rows and labels that pandas finds; and faults that were found on them."""

import json
import tarfile

import pandas as pd
import pytest
from browsing import propagate
from serving import starmesh
from studying import bouts

CHEAP = ["--method", "lolp", "--sigma", 1, "--hop", 10**6]


def check_labels(answers, truth):
    """With a long hop, only the first row of each run of a class is sure to be looked at."""
    given = answers["basis"] == "given"
    assert len(answers) == len(truth) and given.any()
    assert answers["prediction"][given].tolist() == truth[given].tolist()


def test_tables(label, data):
    paths = [*data.glob("*.csv.gz"), *data.glob("drift/*.csv.gz"), *data.glob("hapt/*.csv.gz")]
    assert paths
    for path in paths:
        check_labels(label(path, *CHEAP), pd.read_csv(path, dtype=str, usecols=["label"])["label"])


def test_daphnet_has_spaces_and_no_header(label, data):
    paths = sorted(data.glob("daphnet/*"))
    truth = pd.concat([pd.read_csv(path, sep=" ", header=None, dtype=str)[10] for path in paths], ignore_index=True)
    check_labels(label(*paths, "--label-column", 11, "--ignore", 1, *CHEAP), truth)


def test_skab_has_semicolons_and_times(label, data):
    paths = [data / f"skab/{number}.csv" for number in range(16)]
    table = pd.concat([pd.read_csv(path, sep=";", dtype=str) for path in paths], ignore_index=True)
    answers = label(*paths, "--label-column", "anomaly", *CHEAP)
    check_labels(answers, table["anomaly"])
    assert answers["datetime"].tolist() == table["datetime"].tolist()


def test_camvid_has_an_index_of_frames(label, data):
    answers = label(data / "camvid/index.csv.gz", "--image-size", 8, *CHEAP)
    check_labels(answers, pd.read_csv(data / "camvid/index.csv.gz", dtype=str)["label"])
    assert "car_fraction" in answers


def test_caltech_has_a_folder_a_class(label, data, tmp_path):
    with tarfile.open(data / "caltech10/images.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    answers = label(tmp_path, "--image-size", 8, *CHEAP)
    assert len(answers) == len(list(tmp_path.rglob("*.jpg")))
    check_labels(answers, answers["file"].str.split("/").str[-2])


def test_a_mark_on_part_of_the_background_costs_no_accuracy(data, tmp_path):
    table = pd.read_csv(data / "natural/ludb/patient-14.csv.gz", dtype={"label": str})
    truth = table.pop("label")
    table.to_csv(tmp_path / "ecg.csv", index=False)
    every = bouts(truth.fillna(""))
    waves = every[~every.label.isin(["", "background"])].groupby("label").head(3)
    lull = every[every.label == "background"].assign(rows=lambda own: own.stop - own.start).nlargest(1, "rows")
    part = lull.assign(start=lull.start + lull.rows // 2, stop=lull.start + lull.rows // 2 + 23)

    def accuracy(marks):
        ranges = pd.DataFrame({"start_row": marks.start, "end_row": marks.stop - 1, "label": marks.label})
        ranges.to_csv(tmp_path / "marks.csv", index=False)
        answers = propagate(tmp_path / "ecg.csv", "--labels", tmp_path / "marks.csv", "--background", "background")
        return (truth == [row["prediction"] for row in answers])[truth.notna()].mean()

    assert accuracy(pd.concat([waves, part])) > accuracy(waves) - 0.02


def evaluate(files, flags):
    """Each method's balanced accuracy."""
    done = starmesh("eval", *files, *flags.split(), "--json", timeout=900)
    assert done.returncode == 0, done.stderr
    return {each["method"]: each["balanced_accuracy"] for each in json.loads(done.stdout)["methods"]}


@pytest.mark.parametrize(
    "flags", ["--ignore changepoint", "--ignore changepoint,Temperature,Thermocouple --window none --scale --hold 20"]
)
def test_a_pumps_faults_are_learned_from_its_first_three(data, flags):
    files = [data / f"skab/{number}.csv" for number in range(16)]
    assert evaluate(files, f"--label-column anomaly --first 3367 --ranges --background 0 {flags}")["auto"] >= 0.85


def test_heartbeats_are_learned_from_three_a_class(data):
    flags = "--beats --key-from-name .+ --per-class 3 --min-rows 10 --place anywhere --methods propagate"
    assert evaluate(sorted(data.glob("mitdb/*.hea")), flags)["propagate"] > 0.85


@pytest.mark.long
def test_shared_labels_carry_over_to_another_wearer(data):
    flags = r"--key-from-name user\d+ --share-labels --leave-out --ranges --seeds 1"
    flags += "".join(f" --unlabelled {code}" for code in [0, *range(7, 13)])
    found = evaluate(sorted(data.glob("hapt/exp0[13579]*")), flags)
    assert found["auto"] > 0.85 > found["nearest label"]
