"""Prints the tables in docs/clusters.md: what a job costs as it grows to 128 hosts. Run it as root, with

BUILD_DIR=build PYTHONPATH=tests/support python3 tests/cluster/growth.py
"""

import json
import statistics
import subprocess
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from cluster import NETWORKS, Cluster
from launching import BUILD, MPIEXEC
from tunnels import record_tunnels, start_up_frames

FOOTPRINT = BUILD / "tests/cluster/programs/footprint"
RANKS_ON_HOST = 2
SIZES = (2, 8, 32, 128)
# With more, the connections between all ranks would not fit one kernel.
MOST_FOR_EVERYONE = 32


class Costs(NamedTuple):
    tunnels: Counter[str]  # of the launcher on each host
    frames: Counter[str]  # that it sends and receives at start-up
    levels: int
    connections: tuple[int, ...]  # of each rank
    kilobytes: tuple[int, ...]


def measure(cluster: Cluster, hosts: int, pattern: str) -> Costs:
    shell = record_tunnels(cluster.folder, "ssh")
    logins = Path(f"{shell}-logins")
    logins.unlink(missing_ok=True)
    words = [MPIEXEC, "--remote-shell", shell, "--host", f"n[1-{hosts}]:{RANKS_ON_HOST}", FOOTPRINT, pattern]
    words[1:1] = ["--stdin", "none", "-x", "FI_TCP_IFACE=eth0", "-x", "DUNLIN_LINK_SECONDS=300"]
    words[1:1] = ["-x", "DUNLIN_DETECT_DEADLOCK=0"]  # how much it sends depends on how long ranks wait
    output = subprocess.check_output([*cluster.login.enter, *words], stdin=subprocess.DEVNULL, timeout=600)
    sizes, connections, kilobytes = zip(*(map(int, line.split()) for line in output.splitlines()))
    assert sizes == (hosts * RANKS_ON_HOST,) * hosts * RANKS_ON_HOST, sizes

    tunnels, frames, levels = Counter(), Counter(), Counter()
    for parent, child in map(str.split, logins.read_text().splitlines()):
        tunnels.update([parent, child])
        frames.update(dict.fromkeys([parent, child], start_up_frames(shell, child)))
        levels[child] = levels[parent] + 1
    return Costs(tunnels, frames, max(levels.values()), connections, kilobytes)


def pin_neighbours(cluster: Cluster) -> None:
    """All namespaces share the kernel's room for 1,024 learnt addresses, but these do not count."""
    numbered = {254: cluster.login, **dict(enumerate(cluster.hosts, 1))}
    with open(cluster.folder / "neighbours", "w") as batch:
        for number, host in numbered.items():
            card = json.loads(host.run("ip -json link show eth0"))[0]["address"]
            print(f"neighbour replace {NETWORKS['eth0']}.{number} lladdr {card} dev eth0", file=batch)
    for host in numbered.values():
        host.run(f"ip -batch {batch.name}")


def main() -> None:
    cluster = Cluster(max(SIZES))
    pin_neighbours(cluster)
    print("| Traffic | Hosts | Levels | Tunnels: mpiexec, most | Frames: mpiexec, most | Connections | MiB |")
    for pattern in ("barrier", "ring", "everyone"):
        for hosts in SIZES:
            if pattern == "everyone" and hosts > MOST_FOR_EVERYONE:
                continue
            costs = measure(cluster, hosts, pattern)
            print(
                f"| {pattern} | {hosts} | {costs.levels} "
                f"| {costs.tunnels['login']}, {max(costs.tunnels.values())} "
                f"| {costs.frames['login']}, {max(costs.frames.values())} "
                f"| {statistics.mean(costs.connections):.1f}, {max(costs.connections)} "
                f"| {statistics.mean(costs.kilobytes) / 1024:.1f} |",
                flush=True,
            )
    cluster.close()


if __name__ == "__main__":
    main()
