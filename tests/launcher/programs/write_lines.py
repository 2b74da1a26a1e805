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
    for _ in range(5):
        os.write(1, letter.encode() * (length // 5))
    os.write(1, b"\n")
    os.write(2, f"{letter} {length} {time.monotonic() - start}\n".encode())
