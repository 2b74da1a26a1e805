#!/usr/bin/env python3
"""Runs packaged applications on their own MPI and on Dunlin, checks that they agree, and prints a table."""

from __future__ import annotations

import argparse
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from contestants import CORES, DUNLIN, PEERS, Contestant, dunlin
from tables import print_head, print_row

PETSC = PEERS / "petsc"
OWN = "Its own MPI"
PATIENCE = 120  # seconds for one run
SHARED_MEMORY = {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader"}  # the fastest, on Open MPI 4 and 5
TOLERANCE = 1e-8  # implementations add in different orders
OVERSUBSCRIBED = 10  # a step takes about this many times as long when ranks share cores, so they take fewer


@dataclass(frozen=True)
class Application:
    name: str  # in lower case, also the folder of its inputs
    needs: str  # a command or a file
    installation: str
    command: str
    answer: str  # a pattern, whose last match in the output counts
    steps: int = 0  # given as $STEPS
    preparation: str = "true"
    launcher: str = "mpiexec.openmpi"

    def is_installed(self) -> bool:
        return bool(shutil.which(self.needs)) or Path(self.needs).exists()


APPLICATIONS = [
    Application(
        "LAMMPS",
        needs="lmp",
        installation="apt install lammps",
        command="lmp -log none -nocite -in salt.in",
        answer=r"answer (\S+)",
        steps=50_000,
    ),
    Application(
        "NWChem",
        needs="nwchem.openmpi",
        installation="apt install nwchem-openmpi",
        command="nwchem.openmpi water.nw",
        answer=r"CCSD total energy / hartree += +(\S+)",
    ),
    Application(
        "OpenFOAM",
        needs="icoFoam",
        installation="apt install openfoam",
        command="icoFoam -parallel",
        answer=r"Courant Number mean: (\S+)",
        steps=3_000,
        preparation="blockMesh && decomposePar",
    ),
    Application(
        "PETSc",
        needs=f"{PETSC}/include/petsc.h",
        installation=".ci/install-peers petsc",
        command="./poisson",
        answer=r"answer (\S+)",
        steps=15_000,
        preparation=f"cc -O2 -I{PETSC}/include poisson.c -o poisson -L{PETSC}/lib -lpetsc -lmpi"
        f" -Wl,-rpath,{PETSC}/lib",
        launcher=f"{PETSC}/bin/mpiexec",
    ),
]


def run(application: Application, who: Contestant, ranks: int, folder: Path) -> tuple[float, float]:
    """Gives the seconds, start-up included, and the answer."""
    began = time.perf_counter()
    job = who.run(ranks, application.command.split(), PATIENCE, folder)
    seconds = time.perf_counter() - began
    answers = re.findall(application.answer, job.stdout)
    if job.returncode != 0 or not answers:
        sys.exit(f"{application.name} failed on {who.name} with status {job.returncode}: {job.stderr[-500:]}")
    return seconds, float(answers[-1])


def race(application: Application, ours: Contestant, ranks: int, rounds: int) -> tuple[float, float]:
    """Gives the median seconds on its own MPI, and on Dunlin."""
    own = Contestant(OWN, (), [application.launcher, "--allow-run-as-root", "--oversubscribe"], SHARED_MEMORY)
    settings = {
        "RANKS": str(ranks),
        "STEPS": str(application.steps // (OVERSUBSCRIBED if ranks > CORES else 1)),
        "OMP_NUM_THREADS": "1",
        "WM_PROJECT_DIR": os.environ.get("WM_PROJECT_DIR", "/usr/share/openfoam"),
    }
    times, answers = defaultdict(list), []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "inputs")
        shutil.copytree(Path(__file__).with_name("applications") / application.name.lower(), folder)
        subprocess.run(
            ["sh", "-c", application.preparation],
            cwd=folder,
            env={**os.environ, **settings, "PWD": str(folder)},
            stdout=subprocess.DEVNULL,
            check=True,
        )
        for who in [own, ours] * rounds:
            seconds, answer = run(application, who.given(**settings), ranks, folder)
            times[who.name].append(seconds)
            answers.append(answer)
    if not all(math.isclose(answer, answers[0], rel_tol=TOLERANCE) for answer in answers):
        sys.exit(f"The answers of {application.name} on {ranks} ranks differ: {answers}")
    return median(times[OWN]), median(times[DUNLIN])


def main() -> None:
    names = [each.name.lower() for each in APPLICATIONS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="Dunlin's build or installation")
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--ranks", type=int, nargs="+", default=[2, 8])
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    chosen = [each for each in APPLICATIONS if each.name.lower() in options.only]
    print_head("Applications", "Seconds", ["Ranks", OWN, DUNLIN, "Speed-up"])
    for application in filter(Application.is_installed, chosen):
        for ranks in options.ranks:
            theirs, ours = race(application, dunlin(options.prefix), ranks, options.rounds)
            print_row(application.name, str(ranks), theirs, ours, theirs / ours)
    for application in chosen:
        if not application.is_installed():
            print(f"\n{application.name} is missing; `{application.installation}` installs it.")


if __name__ == "__main__":
    main()
