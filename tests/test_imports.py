"""In each crate, the folders and files at the top of `src` import one another in one direction."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
CRATES = sorted([*ROOT.glob("crates/*/src"), ROOT / "bindings/python/src"])


def code(path):
    """Without its comments and its tests."""
    return re.sub(r"//.*|#\[cfg\(test\)\]\nmod \w+ \{(?s:.*)", "", path.read_text())


def first_names(text, prefix):
    """What follows the prefix in each path, such as `a` and `c` in `crate::{a::b, c}`."""
    for name, group in re.findall(rf"\b{prefix}(?:(\w+)|\{{([^;]*)\}};)", text):
        yield from [name] if name else re.findall(r"(?:^|,)\s*(\w+)", re.sub(r"\{[^{}]*\}", "", group))


def imports(source):
    """The modules that each imports. A name that the root exports counts for the module that it comes from."""
    home = {path.stem: path.stem for path in source.iterdir() if path.stem not in ("lib", "main")}
    for module, names in re.findall(r"\buse (?:crate::)?(\w+)::([^;]*);", code(source / "lib.rs")):
        if module in home:
            home = dict.fromkeys(re.findall(r"\w+", names), module) | home
    found = {}
    for path in source.rglob("*.rs"):
        parts = path.relative_to(source).with_suffix("").parts
        to_root = "super::" * (len(parts) - (parts[-1] == "mod"))
        names = first_names(code(path), f"(?:crate::|{to_root})")
        found.setdefault(parts[0], set()).update({home[name] for name in names if name in home} - {parts[0]})
    return found


@pytest.mark.parametrize("source", CRATES, ids=lambda source: source.parent.name)
def test_no_folders_import_each_other_in_a_circle(source):
    found = imports(source)
    assert any(found.values())
    TopologicalSorter(found).prepare()


def test_imports_are_seen_through_groups_and_exports(tmp_path):
    (tmp_path / "b").mkdir()
    files = {"lib": "pub use a::{A, Z};", "a": "use super::b::B;", "b/mod": "use crate::{c::{self, C}, Z};", "c": ""}
    for name, text in files.items():
        (tmp_path / f"{name}.rs").write_text(text)
    assert imports(tmp_path) == {"lib": set(), "a": {"b"}, "b": {"a", "c"}, "c": set()}
