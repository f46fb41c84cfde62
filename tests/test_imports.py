"""In each folder of Rust source, the files and folders import one another in one direction."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
CRATES = sorted([*ROOT.glob("crates/*/src"), ROOT / "bindings/python/src"])
# The files that stand for their whole folder.
HEADS = ("lib", "main", "mod")


def code(path):
    """Without its comments and its tests."""
    return re.sub(r"//.*|#\[cfg\(test\)\]\nmod \w+ \{(?s:.*)", "", path.read_text())


def first_names(text, prefix):
    """What follows the prefix in each path, such as `a` and `c` in `crate::{a::b, c}`."""
    for name, group in re.findall(rf"\b{prefix}(?:(\w+)|\{{([^;]*)\}};)", text):
        yield from [name] if name else re.findall(r"(?:^|,)\s*(\w+)", re.sub(r"\{[^{}]*\}", "", group))


def imports(folder, source):
    """The siblings that each module imports. A name that the folder exports counts for the module that it is from."""
    home = {path.stem: path.stem for path in folder.iterdir() if path.stem not in HEADS}
    heads = "".join(code(path) for path in folder.glob("*.rs") if path.stem in HEADS)
    own_path = "".join(f"{part}::" for part in ("crate", *folder.relative_to(source).parts))
    for module, names in re.findall(rf"\buse (?:{own_path}|self::)?(\w+)::([^;]*);", heads):
        if module in home:
            home = dict.fromkeys(re.findall(r"\w+", names), module) | home
    found = {}
    for path in folder.rglob("*.rs"):
        parts = path.relative_to(folder).with_suffix("").parts
        if parts[0] not in HEADS:
            way_up = "super::" * (len(parts) - (parts[-1] == "mod"))
            names = first_names(code(path), f"(?:{own_path}|(?<!::){way_up})")
            found.setdefault(parts[0], set()).update({home[name] for name in names if name in home} - {parts[0]})
    return found


@pytest.mark.parametrize("source", CRATES, ids=lambda source: source.parent.name)
def test_no_siblings_import_each_other_in_a_circle(source):
    assert any(imports(source, source).values())
    for folder in {path.parent for path in source.rglob("*.rs")}:
        TopologicalSorter(imports(folder, source)).prepare()


def test_imports_are_seen_through_groups_and_exports(tmp_path):
    (tmp_path / "b").mkdir()
    files = {
        "lib": "pub use a::{A, Z};",
        "a": "use super::b::B;",
        "b/mod": "use self::d::D; use crate::{c::{self, C}, Z};",
        "b/d": "use crate::b::e::E;",
        "b/e": "use super::D;",
        "c": "",
    }
    for name, text in files.items():
        (tmp_path / f"{name}.rs").write_text(text)
    assert imports(tmp_path, tmp_path) == {"a": {"b"}, "b": {"a", "c"}, "c": set()}
    assert imports(tmp_path / "b", tmp_path) == {"d": {"e"}, "e": {"d"}}
