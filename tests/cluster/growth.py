"""Prints the table in docs/clusters.md: what a job costs as it grows to 32 hosts. Run it as root, with

BUILD_DIR=build PYTHONPATH=tests/support python3 tests/cluster/growth.py
"""

import statistics
import struct
import subprocess
from pathlib import Path
from typing import NamedTuple

from cluster import Cluster
from launching import BUILD, MPIEXEC

FOOTPRINT = BUILD / "tests/cluster/programs/footprint"
RANKS_ON_HOST = 2
FRAME_HEADER = struct.Struct("5i")


class Costs(NamedTuple):
    ranks: int
    lookups: int
    messages: int  # between mpiexec and its agents, apart from heartbeats and output
    connections: list
    kilobytes: list


def payloads(path):
    """Those of the frames in a recording of a tunnel, but for heartbeats."""
    rest = Path(path).read_bytes()
    if rest.startswith(b"\ndunlin-agent"):
        rest = rest.split(b"\n", 2)[2]
    while len(rest) >= FRAME_HEADER.size:
        kind, *_, size = FRAME_HEADER.unpack_from(rest)
        if kind != 0:
            yield rest[FRAME_HEADER.size : FRAME_HEADER.size + size]
        rest = rest[FRAME_HEADER.size + size + 1 :]


def measure(cluster, hosts, pattern):
    shell = cluster.folder / "recording-ssh"
    shell.write_text('#!/bin/sh\ntee "$0-$1-down" | ssh "$@" | tee "$0-$1-up"\n')
    shell.chmod(0o755)
    words = [MPIEXEC, "--remote-shell", shell, "--host", f"n[1-{hosts}]:{RANKS_ON_HOST}", FOOTPRINT, pattern]
    words[1:1] = ["-x", "FI_TCP_IFACE=eth0", "-x", "DUNLIN_LINK_SECONDS=300"]
    words[1:1] = ["-x", "DUNLIN_DETECT_DEADLOCK=0"]  # how much it sends depends on how long ranks wait
    output = subprocess.check_output([*cluster.login.enter, *words], stdin=subprocess.DEVNULL, timeout=600)
    sizes, connections, kilobytes = zip(*(map(int, line.split()) for line in output.splitlines()))
    ranks = hosts * RANKS_ON_HOST
    assert sizes == (ranks,) * ranks, sizes
    recordings = [f"{shell}-n{host}-{way}" for host in range(1, hosts + 1) for way in ("up", "down")]
    frames = [payload for path in recordings for payload in payloads(path)]
    lookups = sum(frame.startswith(b"cmd=dunlin_lookup") for frame in frames)
    return Costs(ranks, lookups, len(frames) - ranks, connections, kilobytes)


def main():
    cluster = Cluster(32)
    print("| Traffic | Hosts | Ranks | Messages | Addresses fetched | Connections: mean, most | MiB |")
    for pattern in ("barrier", "ring", "everyone"):
        for hosts in (2, 8, 32):
            costs = measure(cluster, hosts, pattern)
            print(
                f"| {pattern} | {hosts} | {costs.ranks} | {costs.messages / costs.ranks:.1f} "
                f"| {costs.lookups / costs.ranks:.1f} "
                f"| {statistics.mean(costs.connections):.1f}, {max(costs.connections)} "
                f"| {statistics.mean(costs.kilobytes) / 1024:.1f} |",
                flush=True,
            )
    cluster.close()


if __name__ == "__main__":
    main()
