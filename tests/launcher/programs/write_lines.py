"""A rank that writes lines of each given length, every one in five pieces and of a letter of its own.

For each line it notes on standard error the letter, the length and the seconds that writing it took.
"""

import os
import string
import sys
import time

lengths = [int(word) for word in sys.argv[1:]]
for letter, length in zip(string.ascii_letters[int(os.environ["PMI_RANK"]) * len(lengths) :], lengths):
    start = time.monotonic()
    for piece in [letter.encode() * (length // 5)] * 5 + [b"\n"]:
        written = 0
        while written < len(piece):
            written += os.write(1, piece[written:])
    os.write(2, f"{letter} {length} {time.monotonic() - start}\n".encode())
