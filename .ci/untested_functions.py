"""Checks that some test program in the build directory calls each function that the library exports."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path


def functions(selection: str, files: list[Path]) -> set[str]:
    listing = subprocess.check_output(["nm", "--dynamic", selection, *files], text=True)
    return {word for word in listing.split() if word.startswith("MPI_")}


if __name__ == "__main__":
    build = Path(sys.argv[1])
    programs = [path for path in (build / "tests").rglob("*") if path.is_file() and os.access(path, os.X_OK)]
    exported = functions("--defined-only", [build / "lib/libmpi_abi.so.1"])
    untested = sorted(exported - functions("--undefined-only", programs))
    if untested:
        sys.exit(textwrap.fill(f"No test calls these {len(untested)} functions: {' '.join(untested)}", 110))
    print(f"The tests call all {len(exported)} functions.")
