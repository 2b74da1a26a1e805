"""Turns the table into C: `table` reads it, `header` and `face` write the standard ABI."""
