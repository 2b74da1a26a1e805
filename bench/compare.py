#!/usr/bin/env python3
"""Measures Dunlin beside the MPIs in $MPI_PEERS, and prints the tables of docs/performance.md."""

from __future__ import annotations

import argparse
import math
import re
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import median

from contestants import DUNLIN, PEERS, Contestant, dunlin, peers
from race import Race, Row
from tables import print_head, print_row

CHOSEN = "Chosen rows"


def read_areas() -> dict[str, list[Row]]:
    text = re.sub(r"#.*", "", Path(__file__).with_name("rows.txt").read_text())
    sections = re.findall(r"\[(.*)\]([^[]*)", text)
    return {area: [Row.parse(word) for word in body.split()] for area, body in sections}


def choose(wishes: list[str]) -> dict[str, list[Row]]:
    """A wish is the start of an area's name, or any row."""
    areas = read_areas()
    chosen: dict[str, list[Row]] = {}
    for wish in wishes:
        named = {area: rows for area, rows in areas.items() if area.lower().startswith(wish.lower())}
        chosen.update(named or {CHOSEN: [*chosen.get(CHOSEN, []), Row.parse(wish)]})
    return chosen or areas


def rivals_of(ours: Contestant, beside: str) -> list[Contestant]:
    if beside == "abis":  # its launcher runs the peers' programs
        compilers = {who.name: who.compiler for who in peers() if who.name != "Intel MPI"}
        return [replace(ours, name=f"{DUNLIN} as {name}", compiler=each) for name, each in compilers.items()]
    if beside == "tools":
        tools = [("--profile", "profile.json"), ("--check",)]
        return [replace(ours.given(*options), name=f"{DUNLIN} {options[0]}") for options in tools]
    return peers() if beside == "peers" else []


def print_summary(gains: dict[str, dict[Row, float]]) -> None:
    print_head("By area", "Area", ["Rows", "Median speed-up", "A peer is ahead on", "Worst", "Worst row"])
    everything = {row: gain for area in gains.values() for row, gain in area.items()}
    for name, area in {**gains, "**All**": everything}.items():
        if area:
            worst, behind = min(area, key=area.__getitem__), sum(gain < 1 for gain in area.values())
            print_row(name, str(len(area)), median(area.values()), str(behind), area[worst], f"`{worst}`")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="Dunlin's build or installation")
    parser.add_argument("rows", nargs="*", help="areas of rows.txt, or rows like those; by default all")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--beside",
        choices=["peers", "abis", "tools", "nobody"],
        default="peers",
        help="other MPIs, or Dunlin itself through their ABIs or with its tools",
    )
    options = parser.parse_intermixed_args()
    try:
        areas = choose(options.rows)
    except ValueError as fault:
        parser.error(f"{fault}, nor an area")
    if options.rounds < 1 or not (options.prefix / "bin/mpicc").exists():
        parser.error("it needs at least one round, and a prefix that has bin/mpicc")

    ours = dunlin(options.prefix)
    rivals = rivals_of(ours, options.beside)
    if not rivals and options.beside != "nobody":
        print(f"No other MPI is in {PEERS}; `.ci/install-peers mpich openmpi intel` installs them.")
    names = list(dict.fromkeys(who.name for who in rivals))
    is_contest = bool(rivals) and options.beside == "peers"

    gains: dict[str, dict[Row, float]] = {area: {} for area in areas}
    has_failed = False
    with tempfile.TemporaryDirectory() as folder:
        race = Race([*rivals, ours], Path(folder))
        for area, rows in areas.items():
            race.run(rows, options.rounds)
            print_head(area, "Row", ["Cores", *names, DUNLIN, *["Speed-up"] * is_contest])
            for row in rows:
                result = race.results[row]
                theirs, mine = [result.figure(name) for name in names], result.figure(DUNLIN)
                has_failed |= mine == math.inf
                gain = [min(theirs) / mine] if is_contest and min(theirs) < math.inf else []
                gains[area].update(zip([row], gain))
                print_row(f"`{row}`", result.placement(), *theirs, mine, *gain)
    if is_contest and areas.keys() != {CHOSEN}:
        print_summary(gains)
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
