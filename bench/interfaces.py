#!/usr/bin/env python3
"""Prints the nanoseconds of short calls through each of Dunlin's ABIs and Fortran interfaces."""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from contestants import Contestant, dunlin, peers
from tables import print_head, print_row

ROUNDS = 5
PATIENCE = 60  # seconds for one job
FORTRAN = {"`mpi_f08`": ("-DF08",), "`mpi`": ("-DMODULE",), "`mpif.h`": ("-w",)}


def interfaces(prefix: Path) -> list[tuple[Contestant, str]]:
    """Each with its source. Dunlin's launcher runs what was built for a peer."""
    ours, mpifort = dunlin(prefix), prefix.resolve() / "bin/mpifort"
    compilers = {"C": ours.compiler} | {who.name: who.compiler for who in peers() if who.name != "Intel MPI"}
    found = [(replace(ours, name=name, compiler=each), "calls.c") for name, each in compilers.items()]
    if mpifort.exists():
        for name, options in FORTRAN.items():
            found.append((replace(ours, name=name, compiler=(str(mpifort), *options)), "calls.F90"))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="Dunlin's build or installation")
    field = interfaces(parser.parse_args().prefix)

    times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for who, source in field:
            who.build([Path(__file__).with_name("interfaces") / source], folder / who.name)
        for who, _ in field * ROUNDS:
            job = who.run(1, [str(folder / who.name)], PATIENCE, folder)
            if job.returncode != 0:
                sys.exit(f"{who.name} failed with status {job.returncode}: {job.stderr[-200:]}")
            for calls, nanoseconds in map(str.split, job.stdout.splitlines()):
                times[calls][who.name].append(float(nanoseconds))

    print_head("Interfaces", "Nanoseconds for a call", [who.name for who, _ in field])
    for calls, figures in times.items():
        print_row(", ".join(f"`MPI_{name}`" for name in calls.split(",")), *map(min, figures.values()))


if __name__ == "__main__":
    main()
