import doctest
import importlib
import inspect
import subprocess
import sys
import typing

import pytest
from starmesh import Model, Options
from starmesh._options import CATALOGUE
from starmesh.sklearn import StarmeshClassifier


def test_the_stubs_match_the_module(tmp_path):
    run = subprocess.run(
        [sys.executable, "-m", "mypy.stubtest", "starmesh._core"], cwd=tmp_path, capture_output=True, check=False
    )
    assert run.returncode == 0, run.stdout.decode()


def test_the_typed_options_match_the_catalogue():
    def annotation(option):
        if option["takes_text"]:
            return int | str | None
        if option["name"] == "unknown":
            return typing.Any
        words = tuple(option["choices"])
        return (typing.Literal[words] if words else {"int": int, "float": float, "bool": bool}[option["kind"]]) | None

    assert typing.get_type_hints(Options) == {name: annotation(option) for name, option in CATALOGUE.items()}
    assert all(f"\n{name} : " in Model.__doc__ for name in CATALOGUE)


def test_the_classifier_has_every_option_that_suits_unordered_rows():
    needs_order = {"window", "hop", "window_features", "hold", "recent", "ask", "min_confidence"}
    # A classifier predicts only its classes_, and its predict already learns nothing.
    breaks_contract = {"unknown", "false_alarms", "freeze"}
    assert set(CATALOGUE) - set(inspect.signature(StarmeshClassifier).parameters) <= needs_order | breaks_contract


def test_numpy_is_the_only_import():
    code = "import sys, starmesh; starmesh.Model().observe_many([[1]], [1]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pandas", "polars", "sklearn", "river", "pyspark", "scipy"}.intersection(loaded)


@pytest.mark.parametrize("name", ["starmesh", "starmesh.graph", "starmesh.river"])
def test_docstring_examples(name):
    results = doctest.testmod(importlib.import_module(name))
    assert results.attempted and not results.failed
