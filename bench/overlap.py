#!/usr/bin/env python3
"""Runs Intel's IMB-NBC and IMB-RMA, which time a call alone and then beside a computation as long."""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from contestants import PEERS, Contestant, dunlin, peers
from tables import number, print_head, print_row

ROUNDS = 3
PATIENCE = 60  # seconds for one job

# Each benchmark's program, and the power of two of its bytes.
BENCHMARKS = {"Ibcast": ("IMB-NBC", 24), "Iallreduce": ("IMB-NBC", 23), "Truly_passive_put": ("IMB-RMA", 24)}


def milliseconds(who: Contestant, benchmark: str) -> tuple[float, float]:
    """Alone, and with the computation."""
    name, power = BENCHMARKS[benchmark]
    with tempfile.TemporaryDirectory() as folder:
        program = shutil.copy(PEERS / "intel/bin" / name, folder)  # or its RPATH would find Intel's library
        command = [program, benchmark, "-msglog", f"{power}:{power}", "-iter", "5,100"]
        job = who.run(2, command, PATIENCE, Path(folder))
    if job.returncode != 0:
        sys.exit(f"{who.name} failed {benchmark} with status {job.returncode}: {job.stderr[-200:]}")
    rows = {words[0]: words for words in map(str.split, job.stdout.splitlines()) if words}
    figures = dict(zip(rows["#bytes"], map(float, rows[str(2**power)])))
    return figures["t_pure[usec]"] / 1000, figures["t_ovrl[usec]"] / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="Dunlin's build or installation")
    parser.add_argument("--tcp", action="store_true", help="send through loopback")
    options = parser.parse_args()
    if not (PEERS / "intel").exists():
        parser.error(f"Intel MPI is not in {PEERS}; `.ci/install-peers mpich intel` installs it")

    field = [who for who in [*peers(), dunlin(options.prefix)] if who.name != "Open MPI"]
    field = [who.given(**who.over_tcp) if options.tcp else who for who in field]
    title = "Over TCP" if options.tcp else "In shared memory"
    print_head(title, "Milliseconds alone, and computing", [who.name for who in field])
    for benchmark, (_, power) in BENCHMARKS.items():
        runs = [[milliseconds(who, benchmark) for _ in range(ROUNDS)] for who in field]
        cells = (", ".join(number(median(times)) for times in zip(*each)) for each in runs)
        print_row(f"`{benchmark}`, {2 ** (power - 20)} MiB", *cells)


if __name__ == "__main__":
    main()
