"""Checks that mpiexec keeps lines whole, which it promises for those that are finished within 0.25 s."""

import re
import sys
from pathlib import Path

WRITER = Path(__file__).resolve().parent / "programs/write_lines.py"
LENGTHS = [50, 25_000, 500_000] * 4
QUICK = 0.24


def check_whole_lines(test, *options):
    """The options must give 4 ranks. A line whose rank was held up may come in pieces, but none is lost."""
    labelled = "-l" in options
    result = test.launch(*options, sys.executable, "-S", WRITER, *map(str, LENGTHS))
    notes = re.findall(r"^(\[\d\] )?(\w) (\d+) (\S+)$", result.stderr, re.MULTILINE)
    test.assertEqual([len(notes), result.stderr.count("\n")], [4 * len(LENGTHS)] * 2, result.stderr)
    for label, letter, length, seconds in notes:
        test.assertEqual(bool(label), labelled, result.stderr)
        test.assertEqual(result.stdout.count(letter), int(length), f"bytes of line {letter}")
        if float(seconds) < QUICK:
            line = f"{label}{letter * int(length)}\n"
            test.assertTrue(line in result.stdout, f"line {letter} is broken, though it took {seconds} s")
