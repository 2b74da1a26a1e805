"""What the tests of the wrappers, the installation and the example share."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from launching import PATIENCE

BUILD = Path(os.environ["BUILD_DIR"]).resolve()
SOURCE = Path(__file__).resolve().parents[2]
SUM_RANKS = SOURCE / "tests/install/programs/sum_ranks.c"
SANITIZED = "-fsanitize" in (BUILD / "lib/pkgconfig/dunlin.pc").read_text()


class CommandTest(unittest.TestCase):
    """Runs commands in a directory of their own, with no library path to help them."""

    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.here = Path(directory.name).resolve()

    def output(self, *command, status=0, **variables):
        inherited = {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"}
        result = subprocess.run(
            command,
            cwd=self.here,
            env={**inherited, **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=PATIENCE,
        )
        self.assertEqual(result.returncode, status, f"{command}\n{result.stdout}")
        return result.stdout

    def check_sum_ranks(self, prefix, program):
        self.assertEqual(self.output(prefix / "bin/mpiexec", "-n", "3", program), "sum 3\n")
