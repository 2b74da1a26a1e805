#!/usr/bin/env python3
"""Builds a program that prints its own figures, and runs it on each MPI."""

import argparse
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from contestants import DUNLIN, dunlin, peers

PATIENCE = 600  # seconds for one job


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="Dunlin's build or installation")
    parser.add_argument("source", type=Path)
    parser.add_argument("--library", action="append", default=[], help="one more to link")
    parser.add_argument("--ranks", type=int, nargs="+", default=[2])
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    options = parser.parse_args()

    has_failed = False
    for who in [*([] if options.alone else peers()), dunlin(options.prefix)]:
        with tempfile.TemporaryDirectory() as folder:
            linking = replace(who, compiler=(*who.compiler, *(f"-l{name}" for name in options.library)))
            linking.build([options.source], Path(folder, "program"))
            for ranks in options.ranks:
                job = who.run(ranks, ["./program"], PATIENCE, Path(folder))
                print(f"\n{who.name} on {ranks} ranks\n\n{job.stdout}{job.stderr}", flush=True)
                has_failed |= job.returncode != 0 and who.name == DUNLIN
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
