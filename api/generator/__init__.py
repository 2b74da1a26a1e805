"""Turns the table into C: `table` reads it, `header` and `entries` write the standard ABI."""
