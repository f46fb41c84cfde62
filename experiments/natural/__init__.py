"""Studies on recordings that keep their own order and their makers' labels."""
