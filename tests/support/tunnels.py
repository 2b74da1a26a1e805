"""Records what passes between launchers and their agents."""

import struct
from collections.abc import Iterator
from pathlib import Path

# As in launcher/tunnels/tunnel.h.
FRAME_HEADER = struct.Struct("6i")
HEARTBEAT, BARRIER = 0, 8


def record_tunnels(folder: Path, remote_shell: str) -> str:
    """Gives a remote shell that records each host's tunnel, and adds "FROM TO" to the file SHELL-logins."""
    shell = folder / "recording-shell"
    shell.write_text(f"""#!/bin/sh
        echo "$(uname -n) $1" >> "$0-logins"
        tee "$0-$1-down" | {remote_shell} "$@" | tee "$0-$1-up"
        """)
    shell.chmod(0o755)
    return str(shell)


def kinds_of_frames(path: str) -> Iterator[int]:
    """All but heartbeats."""
    rest = Path(path).read_bytes()
    if rest.startswith(b"\ndunlin-agent"):
        rest = rest.split(b"\n", 2)[2]
    while len(rest) >= FRAME_HEADER.size:
        kind, *_, size = FRAME_HEADER.unpack_from(rest)
        if kind != HEARTBEAT:
            yield kind
        rest = rest[FRAME_HEADER.size + size + 1 :]


def start_up_frames(shell: str, host: str) -> int:
    """How many crossed the host's tunnel, in both directions, until MPI_Init's barrier opened."""
    return sum(list(kinds_of_frames(f"{shell}-{host}-{way}")).index(BARRIER) + 1 for way in ("up", "down"))
