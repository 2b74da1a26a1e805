#!/usr/bin/env python3
"""Measures Dunlin beside the MPIs in $MPI_PEERS, and prints a table. See docs/performance.md."""

from __future__ import annotations

import argparse
import math
import statistics
import sys
import tempfile
import time
from pathlib import Path

from contestants import DUNLIN, PEERS, Contestant, contestants

HEADLINES = [
    "latency:8@2",
    "latency:1048576@2",
    "allreduce:4194304@2",
    "solver:2048@2",
    "solver:2048@32",
    "start@32",
]
PATIENCE = 60  # seconds for one job


def microseconds(who: Contestant, program: Path, row: str) -> float:
    """Infinite if the job fails, or takes too long."""
    case, ranks = row.split("@")
    who = who.unbound() if case.startswith("threads") else who
    began = time.perf_counter()
    job = who.run(int(ranks), [str(program), *([] if case == "start" else case.split(":"))], PATIENCE)
    if job.returncode != 0:
        print(f"{who.name} failed {row} with status {job.returncode}: {job.stderr[-200:]}", file=sys.stderr)
        return math.inf
    return 1e6 * (time.perf_counter() - began) if case == "start" else float(job.stdout.split()[-1])


def race(field: list[tuple[Contestant, Path]], row: str, rounds: int) -> dict[str, list[float]]:
    """The contestants take turns, so that they share the machine's moods."""
    times: dict[str, list[float]] = {who.name: [] for who, _ in field}
    for _ in range(rounds):
        for who, program in field:
            has_failed = math.inf in times[who.name]
            times[who.name].append(math.inf if has_failed else microseconds(who, program, row))
    return times


def speed_up(times: dict[str, list[float]]) -> float:
    """The median of the rounds' ratios, for the peer that does best."""
    ratios = [
        statistics.median(theirs / ours for theirs, ours in zip(figures, times[DUNLIN]))
        for name, figures in times.items()
        if name != DUNLIN
    ]
    return min(ratios)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="Dunlin's build or installation")
    parser.add_argument("rows", nargs="*", default=HEADLINES, help="each CASE:AMOUNT@RANKS, or start@RANKS")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_intermixed_args()
    for row in options.rows:
        if not row.partition("@")[2].isdigit():
            parser.error(f"{row} does not end in @RANKS")
    if options.rounds < 1 or not (options.prefix / "bin/mpicc").exists():
        parser.error("it needs at least one round, and a prefix that has bin/mpicc")

    everyone = contestants(options.prefix)
    if len(everyone) == 1:
        print(f"No other MPI is in {PEERS}; `.ci/install-peers mpich openmpi intel` installs them.")
    with tempfile.TemporaryDirectory() as folder:
        field = [(who, Path(folder, f"speed{number}")) for number, who in enumerate(everyone)]
        for who, program in field:
            who.build(Path(__file__).with_name("speed.c"), program)
        print(f"{'microseconds':24}" + "".join(f"{who.name:>14}" for who in everyone) + "  speed-up")
        failed = False
        for row in options.rows:
            times = race(field, row, options.rounds)
            medians = "".join(f"{statistics.median(figures):14.3f}" for figures in times.values())
            gain = f"{speed_up(times):10.2f}" if len(field) > 1 else ""
            print(f"{row:24}{medians}{gain}", flush=True)
            failed |= math.inf in times[DUNLIN]
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
