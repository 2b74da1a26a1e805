"""What these tests share. Their jobs mostly sleep, so a test starts all of its own at once."""

import os
import re
from pathlib import Path

from launching import BUILD, LOCAL_SHELL, LOOPBACK, MPIEXEC, PATIENCE, LaunchTest

HERE = Path(__file__).resolve().parent
STUCK, SLOW, SLOW_LINK = (
    str(BUILD / "tests/deadlock/programs" / name) for name in ("stuck", "slow", "slow_link")
)
os.environ.update(LOOPBACK)


def on_machines(*sizes):
    hosts = ",".join(f"m{number}:{size}" for number, size in enumerate(sizes))
    return (MPIEXEC, "--remote-shell", LOCAL_SHELL, "--host", hosts)


def on_one_machine(size):
    return (MPIEXEC, "-n", str(size))


def place(mark):
    """The file and line that carry the comment "at: MARK"."""
    for source in (HERE / "programs").iterdir():
        for number, line in enumerate(source.read_text().splitlines(), start=1):
            if f"/* at: {mark} */" in line:
                return f"{source.name}:{number}"
    raise LookupError(mark)


class JobTest(LaunchTest):
    maxDiff = None

    def begin(self, *words, **variables):
        return self.start(*words, env={**os.environ, **variables})

    def begin_pair(self, *words):
        """A server, and a client that connects to it."""
        server = self.begin(*words)
        return server, self.begin(*words, self.read_line(server))

    def finish(self, job, status):
        """Its standard error, in which the random numbers of jobs and communicators read "#"."""
        errors = job.communicate(timeout=PATIENCE)[1].decode()
        self.assertEqual(job.returncode, status, f"{job.args}\n{errors}")
        return re.sub(r"(job|communicator) [0-9a-f]{4}\b", r"\1 #", errors)
