"""Runs rows of cases/ on several contestants, and finds figures that can be compared."""

from __future__ import annotations

import math
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import NamedTuple

from contestants import CORES, DUNLIN, Contestant

OPTIONS_OF_MODE = {"": [], "threads": ["--threads"], "tcp": [], "busy": ["--long"]}
PATIENCE = 120  # seconds for a job. The program itself ends a case that hangs much sooner
HOPELESS = 5  # a peer this many times behind the best peer sits out a row's later rounds
EXTRA_ROUNDS = 3  # for a row whose contestants have not yet met the same placement of the cores
SPIN = "import os\nstarter = os.getppid()\nwhile os.getppid() == starter: sum(range(100000))"


class Row(NamedTuple):
    case: str
    ranks: int
    mode: str

    @staticmethod
    def parse(text: str) -> Row:
        case, _, rest = text.partition("@")
        ranks, _, mode = rest.partition("/")
        if not ranks.isdigit() or mode not in OPTIONS_OF_MODE:
            raise ValueError(f"{text} is not CASE[:AMOUNT]@RANKS[/MODE]")
        return Row(case, int(ranks), mode)

    def __str__(self) -> str:
        return f"{self.case}@{self.ranks}" + (self.mode and f"/{self.mode}")


@dataclass
class Result:
    """A row's batches, each with the placement of the cores: see cases/placement.h."""

    batches: dict[Contestant, list[tuple[str, float]]] = field(default_factory=dict)
    retired: set[Contestant] = field(default_factory=set)  # those that failed or are hopeless

    def _at(self, placement: str, who: Contestant) -> list[float]:
        return [figure for where, figure in self.batches[who] if where == placement]

    def placement(self) -> str:
        """The one for which the contenders all have the most batches, or "mixed" if they share none."""
        contenders = self.batches.keys() - self.retired
        counts = {
            where: min((len(self._at(where, who)) for who in contenders), default=0)
            for where in ("near", "far", "any")
        }
        return max(counts, key=counts.__getitem__) if any(counts.values()) else "mixed"

    def _figure(self, who: Contestant) -> float:
        return median(self._at(self.placement(), who) or [figure for _, figure in self.batches[who]])

    def figure(self, name: str) -> float:
        """Infinite for one that failed."""
        return min((self._figure(who) for who in self.batches if who.name == name), default=math.inf)

    def fail(self, who: Contestant) -> None:
        self.batches.pop(who, None)
        self.retired.add(who)

    def retire_hopeless(self) -> None:
        """Judges by each one's best batch, against the best peer's median."""
        others = [who for who in self.batches if not who.name.startswith(DUNLIN)]
        limit = HOPELESS * min(map(self._figure, others), default=math.inf)
        self.retired.update(who for who in others if min(each for _, each in self.batches[who]) > limit)


@contextmanager
def spinners(count: int) -> Iterator[None]:
    processes = [subprocess.Popen([sys.executable, "-c", SPIN]) for _ in range(count)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


class Race:
    def __init__(self, contestants: list[Contestant], folder: Path) -> None:
        self.contestants, self.folder = contestants, folder
        self.results: dict[Row, Result] = defaultdict(Result)
        self.programs: dict[tuple[str, ...], Path] = {}
        for who in contestants:
            if who.compiler not in self.programs:
                program = self.programs[who.compiler] = folder / f"cases{len(self.programs)}"
                who.build(sorted(Path(__file__).with_name("cases").glob("*.c")), program)

    def run(self, rows: list[Row], rounds: int) -> None:
        """Rows of the same ranks and mode share a job. The contestants take turns."""
        jobs = defaultdict(list)
        for row in rows:
            jobs[row.ranks, row.mode, row.case == "startup"].append(row)
        for together in jobs.values():
            with spinners(CORES if together[0].mode == "busy" else 0):
                for done in range(rounds + EXTRA_ROUNDS):
                    due = [
                        row for row in together if done < rounds or self.results[row].placement() == "mixed"
                    ]
                    for who in self.contestants:
                        self._take_turn(who, [row for row in due if who not in self.results[row].retired])
                    for row in due:
                        self.results[row].retire_hopeless()

    def _take_turn(self, who: Contestant, rows: list[Row]) -> None:
        """A job that fails is started again after the row that ended it."""
        while rows:
            lines, complaint = self._launch(who, rows)
            while rows and rows[0].case in lines:
                words = lines[rows[0].case]
                batches = self.results[rows.pop(0)].batches.setdefault(who, [])
                batches += zip(words[::2], map(float, words[1::2]))
            if rows:
                print(f"{who.name} failed {rows[0]}: {complaint}", file=sys.stderr)
                self.results[rows.pop(0)].fail(who)

    def _launch(self, who: Contestant, rows: list[Row]) -> tuple[dict[str, list[str]], str]:
        """Gives each finished case's words, and what the job said about its end."""
        case, ranks, mode = rows[0]
        cases = [] if case == "startup" else [row.case for row in rows]
        command = [str(self.programs[who.compiler]), *OPTIONS_OF_MODE[mode], *cases]
        if mode == "tcp":
            who = who.given(**who.over_tcp)
        if ranks == 1 and who.name in ("MPICH", "Open MPI"):  # they would hold its threads to one core
            who = who.given("--bind-to", "none")
        (self.folder / "data").unlink(missing_ok=True)  # a case of files.c that failed leaves it
        began = time.perf_counter()
        job = who.run(ranks, command, PATIENCE, self.folder)
        lines = {words[0]: words[1:] for words in map(str.split, job.stdout.splitlines()) if words}
        if not cases and job.returncode == 0:
            lines[case] = ["any", str(1e6 * (time.perf_counter() - began))]
        return lines, f"status {job.returncode}, {' '.join(job.stderr.replace('--', '').split())[:200]}"
