"""Studies of the default method."""
