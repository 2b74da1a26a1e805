"""What the tests of endurance share."""

import subprocess

from launching import BUILD, FAR, LOCAL_SHELL

WORKER = str(BUILD / "tests/endurance/programs/worker")
WORK = ["small", "large", "unexpected", "collectives", "window", "file", "spawn"]

# Options of mpiexec for each way in which ranks reach each other.
NEAR = []
FABRIC = [word for pair in FAR.items() for word in ("-x", "=".join(pair))]
HOSTS = ["--host", "machine-a:2,machine-b:3", "--remote-shell", LOCAL_SHELL, "--bind-to", "none", *FABRIC[2:]]

OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]


def is_allowed(*prefix):
    return subprocess.run([*prefix, "true"], capture_output=True).returncode == 0


def one_differs(ranks, odd_rank, odd_steps, steps):
    """The part of a command line that starts workers, of which one takes other steps."""
    return [
        word for rank in range(ranks) for word in (":", WORKER, *(odd_steps if rank == odd_rank else steps))
    ][1:]
