"""What the tests of mpiexec share."""

import os
import select
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

BUILD = Path(os.environ["BUILD_DIR"]).resolve()
MPIEXEC = str(BUILD / "bin/mpiexec")
RANK = str(BUILD / "tests/launcher/programs/rank")
PLACE = str(BUILD / "tests/launcher/programs/place")
LOCAL_SHELL = str(Path(__file__).resolve().with_name("local-shell"))
PEERS = Path(os.environ.get("MPI_PEERS", Path.home() / ".cache/mpi-peers"))
LOOPBACK = {"FI_PROVIDER": "tcp", "FI_TCP_IFACE": "lo"}
FAR = {**LOOPBACK, "DUNLIN_TRANSPORT": "fabric"}
SANITIZED = "-fsanitize" in (BUILD / "lib/pkgconfig/dunlin.pc").read_text()
PATIENCE = 150


def state_of(pid):
    """The kernel's letter for a process, which is "Z" also for one that is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


def is_running(pid):
    return state_of(pid) != "Z"


def eventually(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(what)
        time.sleep(0.01)


class LaunchTest(unittest.TestCase):
    """Runs commands in a directory of their own."""

    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.here = Path(directory.name).resolve()

    def command(self, *words, status=0, variables=None, **keywords):
        """A status of None stands for any failure."""
        if "input" not in keywords:
            keywords.setdefault("stdin", subprocess.DEVNULL)
        keywords.setdefault("text", True)
        environment = {**os.environ, **(variables or {})}
        result = subprocess.run(
            words, cwd=self.here, env=environment, capture_output=True, timeout=PATIENCE, **keywords
        )
        story = f"{words}\n{result.stdout[:2000]}\n{result.stderr}"
        if status is None:
            self.assertNotEqual(result.returncode, 0, story)
        else:
            self.assertEqual(result.returncode, status, story)
        return result

    def launch(self, *words, **keywords):
        return self.command(MPIEXEC, *words, **keywords)

    def lines(self, *words, **keywords):
        return sorted(self.launch(*words, **keywords).stdout.splitlines())

    def places(self, result):
        """Checks what the ranks of PLACE printed, and gives the machine of each, as in "0011"."""
        lines = sorted(result.stdout.splitlines())
        self.assertTrue(lines, result.stderr)
        machines, identity = lines[0].partition("machines ")[2].split(";")
        expected = [
            f"{rank} of {len(machines)}: local {machines[:rank].count(machine)} "
            f"of {machines.count(machine)}, machines {machines};{identity}"
            for rank, machine in enumerate(machines)
        ]
        self.assertEqual(lines, expected)
        return machines

    def start(self, *words, **keywords):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen(words, cwd=self.here, bufsize=0, **{**pipes, **keywords})
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def read_until(self, descriptor, ending):
        text = b""
        while not text.endswith(ending):
            self.assertTrue(select.select([descriptor], [], [], PATIENCE)[0], f"only {text} came")
            byte = os.read(descriptor, 1)
            self.assertTrue(byte, f"the output ended after {text}")
            text += byte
        return text

    def read_line(self, process):
        return self.read_until(process.stdout.fileno(), b"\n").decode().strip()

    eventually = staticmethod(eventually)

    def all_end(self, pids):
        self.eventually(lambda: not any(map(is_running, pids)), f"one of {pids} lives on")
