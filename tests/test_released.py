"""The flags, routes and Python names of each release are all still there. `released.rs` does this for Rust."""

from pathlib import Path

from surface import broken, facts

RECORDS = sorted(Path(__file__).parent.glob("data/release-*/surface.txt"))


def test_nothing_that_was_released_is_gone_or_needs_more(server):
    now = facts(server)
    assert RECORDS
    for record in RECORDS:
        assert sorted(broken(set(record.read_text().splitlines()), now)) == []


def test_what_counts_as_a_break():
    released = {"f", "f takes x at 0", "f needs x"}
    assert broken(released, {"f", "f takes x at 0", "g", "g needs y"}) == set()
    assert broken(released, {"f", "f takes x at 1", "f needs y"}) == {"f takes x at 0", "f needs y"}
