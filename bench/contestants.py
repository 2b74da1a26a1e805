"""Dunlin and the other MPIs that are installed, each with its fastest settings for one machine."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

PEERS = Path(os.environ.get("MPI_PEERS", Path.home() / ".cache/mpi-peers"))
CORES = len(os.sched_getaffinity(0))
DUNLIN = "Dunlin"

_LOOPBACK = {"FI_PROVIDER": "tcp", "FI_TCP_IFACE": "lo"}


@dataclass(frozen=True, eq=False)
class Contestant:
    name: str  # those of one name are one MPI with different settings, and its figure is their best
    compiler: tuple[str, ...]  # the sources go before its options
    launcher: list[str]
    settings: dict[str, str] = field(default_factory=dict)
    over_tcp: dict[str, str] = field(default_factory=dict)  # what sends messages through loopback

    def build(self, sources: Sequence[Path], program: Path) -> None:
        command = [self.compiler[0], "-O3", "-pthread", *map(str, sources), "-o", str(program)]
        subprocess.run([*command, *self.compiler[1:]], check=True)

    def given(self, *options: str, **settings: str) -> Contestant:
        return replace(self, launcher=[*self.launcher, *options], settings={**self.settings, **settings})

    def run(
        self, ranks: int, command: list[str], seconds: int, folder: Path
    ) -> subprocess.CompletedProcess[str]:
        """The launcher is asked to stop after that long, so that it takes its ranks with it."""
        limit = ["timeout", "--foreground", "--kill-after=5", str(seconds)]
        return subprocess.run(
            [*limit, *self.launcher, "-n", str(ranks), *command],
            cwd=folder,
            env={**os.environ, **self.settings},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )


def dunlin(prefix: Path) -> Contestant:
    commands = prefix.resolve() / "bin"
    over_tcp = {**_LOOPBACK, "DUNLIN_TRANSPORT": "fabric"}
    return Contestant(DUNLIN, (f"{commands}/mpicc",), [f"{commands}/mpiexec"], {}, over_tcp)


def _peer(name: str, folder: str, built_for: str, **over_tcp: str) -> Contestant:
    root, headers = PEERS / folder, PEERS / built_for
    compiler = (
        *("cc", f"-I{headers}/include", "-Wno-stringop-overflow"),  # MPICH's MPI_STATUSES_IGNORE draws that
        *(f"-L{headers}/lib", "-lmpi", f"-Wl,-rpath-link,{headers}/lib", "-Wl,--allow-shlib-undefined"),
    )
    paths = {"PATH": f"{root}/bin:{os.environ['PATH']}", "LD_LIBRARY_PATH": f"{root}/lib"}
    settings = {**paths, "UCX_TLS": "self,sm"}
    return Contestant(name, compiler, [f"{root}/bin/mpiexec"], settings, {**_LOOPBACK, **over_tcp})


def peers() -> list[Contestant]:
    """Intel's package has no headers, but it runs MPICH's programs."""
    mpich = _peer("MPICH", "mpich", "mpich", MPIR_CVAR_NOLOCAL="1", MPIR_CVAR_CH4_NETMOD="ofi")
    openmpi = _peer(
        "Open MPI", "openmpi", "openmpi", OMPI_MCA_btl="self,tcp", OMPI_MCA_btl_tcp_if_include="lo"
    ).given(
        *("--allow-run-as-root", "--oversubscribe"),
        OMPI_MCA_pml="ob1",
        OMPI_MCA_btl="self,sm",
        OMPI_MCA_osc="^ucx",
    )
    intel = _peer(
        *("Intel MPI", "intel", "mpich"),
        I_MPI_FABRICS="ofi",
        I_MPI_COLL_INTRANODE="pt2pt",
        I_MPI_SPAWN="on",
        FI_PROVIDER_PATH=f"{PEERS}/intel/lib",
    )
    everyone = [
        mpich.given(HYDRA_BINDING="core"),
        openmpi,
        openmpi.given(OMPI_MCA_smsc="^cma"),  # two copies beat the kernel's single one at some sizes
        intel.given(I_MPI_ROOT=f"{PEERS}/intel", I_MPI_FABRICS="shm"),
    ]
    return [peer for peer in everyone if Path(peer.launcher[0]).exists()]
