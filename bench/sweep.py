#!/usr/bin/env python3
"""Runs Intel's IMB-MPI1 binary over all sizes on Dunlin, Intel MPI and MPICH, and plots the speed-ups."""

from __future__ import annotations

import argparse
import math
import shutil
import sys
import tempfile
from pathlib import Path

from contestants import CORES, DUNLIN, PEERS, Contestant, dunlin, peers
from plot import Curves, plot

BENCHMARKS = [
    *("PingPong", "Sendrecv", "Exchange", "Bcast"),
    *("Reduce", "Allreduce", "Reduce_scatter", "Reduce_scatter_block"),
    *("Gather", "Gatherv", "Scatter", "Scatterv"),
    *("Allgather", "Allgatherv", "Alltoall", "Alltoallv"),
]
PATIENCE = 600  # seconds for one job
MIB_AT_EACH_SIZE = 64  # IMB repeats a large size less often
BEHIND = 1 / 1.1  # a speed-up below this means that a peer is more than 10% ahead


def times_of(who: Contestant, ranks: int, benchmark: str, sizes: list[int]) -> dict[int, float]:
    """The slowest rank's microseconds at each size that IMB ran. Reductions start at four bytes."""
    with tempfile.TemporaryDirectory() as folder:
        program = shutil.copy(PEERS / "intel/bin/IMB-MPI1", folder)  # or its RPATH would find Intel's library
        lengths = Path(folder, "lengths")
        lengths.write_text("".join(f"{size}\n" for size in sizes))
        options = f"-npmin {ranks} -iter 1000,{MIB_AT_EACH_SIZE} -time 0.5 -mem 2 -msglog 0:26 -msglen"
        job = who.run(ranks, [program, benchmark, *options.split(), str(lengths)], PATIENCE, Path(folder))
    if job.returncode != 0:
        sys.exit(f"{who.name} failed {benchmark} with status {job.returncode}: {job.stderr[-200:]}")
    rows = [line.split() for line in job.stdout.splitlines()]
    column = 2 if benchmark == "PingPong" else 3
    return {int(row[0]): float(row[column]) for row in rows if len(row) > 3 and "".join(row[:2]).isdigit()}


def sweep(
    field: list[Contestant], ranks: int, benchmark: str, sizes: list[int], rounds: int
) -> dict[int, float]:
    """The speed-up over the best peer at each size. Noise only ever adds time, so the best round counts."""
    runs = [{who.name: times_of(who, ranks, benchmark, sizes) for who in field} for _ in range(rounds)]
    result = {}
    for size in filter(None, runs[0][DUNLIN]):
        best = {who.name: min(run[who.name].get(size, math.inf) for run in runs) for who in field}
        ours = best.pop(DUNLIN)
        if min(best.values()) < math.inf:  # IMB leaves out what would take it too long
            result[size] = min(best.values()) / ours
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="Dunlin's build or installation")
    parser.add_argument("benchmarks", nargs="*", default=BENCHMARKS)
    parser.add_argument("--ranks", type=int, nargs="+", default=[2, 3, 8])
    parser.add_argument("--sizes", type=int, nargs="+", default=[4**power for power in range(14)])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--plot", type=Path, help="an SVG file to write")
    options = parser.parse_intermixed_args()

    everyone = [who for who in [*peers(), dunlin(options.prefix)] if who.name != "Open MPI"]
    if "Intel MPI" not in [who.name for who in everyone]:
        parser.error(f"Intel MPI is not in {PEERS}; `.ci/install-peers mpich intel` installs it")
    curves: Curves = {benchmark: {} for benchmark in options.benchmarks}
    for ranks in options.ranks:
        # MPICH never gives its core away, so with more ranks than cores each call takes it milliseconds.
        field = [who for who in everyone if who.name != "MPICH" or ranks <= CORES]
        for benchmark in options.benchmarks:
            curve = curves[benchmark][ranks] = sweep(field, ranks, benchmark, options.sizes, options.rounds)
            cells = (f"{gain:5.2f}{'<' if gain < BEHIND else ' '}" for gain in curve.values())
            print(f"{benchmark}@{ranks}".ljust(24), *cells, flush=True)
    if options.plot:
        options.plot.write_text(plot(curves))


if __name__ == "__main__":
    main()
