"""Studies of `--window auto`."""
