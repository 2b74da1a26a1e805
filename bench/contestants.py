"""Dunlin and the other MPIs that are installed, each with its fastest settings for one machine."""

from __future__ import annotations

import os
import subprocess
from dataclasses import dataclass, field, replace
from pathlib import Path

PEERS = Path(os.environ.get("MPI_PEERS", Path.home() / ".cache/mpi-peers"))
DUNLIN = "Dunlin"


@dataclass(frozen=True)
class Contestant:
    name: str
    compiler: list[str]  # what follows the source file is `libraries`
    launcher: list[str]
    libraries: list[str] = field(default_factory=list)
    settings: dict[str, str] = field(default_factory=dict)

    def build(self, source: Path, program: Path) -> None:
        command = [*self.compiler, "-O3", "-pthread", str(source), "-o", str(program), *self.libraries]
        subprocess.run(command, check=True)

    def unbound(self) -> Contestant:
        """For a rank whose threads need several cores. The others do not bind so narrowly."""
        is_narrow = self.name in ("MPICH", "Open MPI")
        return replace(self, launcher=[*self.launcher, "--bind-to", "none"]) if is_narrow else self

    def run(self, ranks: int, command: list[str], seconds: int) -> subprocess.CompletedProcess[str]:
        """The launcher is asked to stop after that long, so that it takes its ranks with it."""
        return subprocess.run(
            ["timeout", "--kill-after=5", str(seconds), *self.launcher, "-n", str(ranks), *command],
            env={**os.environ, **self.settings},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )


def _peer(name: str, folder: str, options: list[str], built_for: str, **settings: str) -> Contestant:
    root, headers = PEERS / folder, PEERS / built_for
    return Contestant(
        name,
        ["cc", f"-I{headers}/include"],
        [f"{root}/bin/mpiexec", *options],
        [f"-L{headers}/lib", "-lmpi", f"-Wl,-rpath-link,{headers}/lib", "-Wl,--allow-shlib-undefined"],
        {
            "PATH": f"{root}/bin:{os.environ['PATH']}",
            "LD_LIBRARY_PATH": f"{root}/lib",
            "UCX_TLS": "self,sm",
            **settings,
        },
    )


def contestants(prefix: Path) -> list[Contestant]:
    """Dunlin comes last. Intel's package has no headers, but it runs MPICH's programs."""
    peers = [
        _peer("MPICH", "mpich", [], "mpich", HYDRA_BINDING="core"),
        _peer(
            "Open MPI",
            "openmpi",
            ["--allow-run-as-root", "--oversubscribe"],
            "openmpi",
            OMPI_MCA_pml="ob1",
            OMPI_MCA_btl="self,sm",
        ),
        _peer("Intel MPI", "intel", [], "mpich", I_MPI_ROOT=f"{PEERS}/intel", I_MPI_FABRICS="shm"),
    ]
    ours = Contestant(DUNLIN, [f"{prefix.resolve()}/bin/mpicc"], [f"{prefix.resolve()}/bin/mpiexec"])
    return [peer for peer in peers if Path(peer.launcher[0]).exists()] + [ours]
