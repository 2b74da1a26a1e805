"""A launcher that serves the PMI wire protocol, with any process mapping."""

import os
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

from launching import PATIENCE


def serve(connection: socket.socket, values: dict[str, str], barrier: threading.Barrier) -> None:
    with connection, connection.makefile("rw") as lines:
        for line in lines:
            request = dict(pair.split("=", 1) for pair in line.split())
            answer = "rc=0 kvsname=job"
            if request["cmd"] == "put":
                values[request["key"]] = request["value"]
            elif request["cmd"] == "get":
                answer = f"rc=0 value={values[request['key']]}" if request["key"] in values else "rc=1"
            elif request["cmd"] == "barrier_in":
                barrier.wait()
            print(f"cmd=answer {answer}", file=lines, flush=True)


def run_ranks(commands: list[list[str]], mapping: str | None) -> subprocess.CompletedProcess[str]:
    """Runs one command for each rank, and joins what they print."""
    values = {} if mapping is None else {"PMI_process_mapping": mapping}
    barrier = threading.Barrier(len(commands), timeout=PATIENCE)

    def run(rank: int) -> subprocess.CompletedProcess[str]:
        ours, theirs = socket.socketpair()
        threading.Thread(target=serve, args=(ours, values, barrier), daemon=True).start()
        place = {"PMI_FD": str(theirs.fileno()), "PMI_RANK": str(rank), "PMI_SIZE": str(len(commands))}
        with theirs:
            return subprocess.run(
                commands[rank],
                env={**os.environ, **place},
                pass_fds=[theirs.fileno()],
                capture_output=True,
                text=True,
                timeout=PATIENCE,
            )

    with ThreadPoolExecutor(len(commands)) as pool:
        ranks = list(pool.map(run, range(len(commands))))
    output, errors = "".join(rank.stdout for rank in ranks), "".join(rank.stderr for rank in ranks)
    return subprocess.CompletedProcess(commands, max(abs(rank.returncode) for rank in ranks), output, errors)
