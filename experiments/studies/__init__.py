"""Studies: a folder of recordings, of which one is marked."""
