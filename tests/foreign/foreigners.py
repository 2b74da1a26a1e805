"""What the tests of the other ABIs share."""

import re
import unittest
from pathlib import Path

from launching import BUILD, SANITIZED, LaunchTest

HERE = Path(__file__).resolve().parent
PRIVATE = BUILD / "lib/dunlin"
LIBRARIES = {"mpich": PRIVATE / "mpich/libmpi.so.12", "openmpi": PRIVATE / "openmpi/libmpi.so.40"}


@unittest.skipIf(SANITIZED, "a sanitizer build has only the standard ABI")
class ForeignTest(LaunchTest):
    def compile(self, name, source, *options, compiler="cc"):
        """Gives the path of a program or library made of C source."""
        output = self.here / name
        output.parent.mkdir(exist_ok=True)
        self.command(compiler, "-x", "c", "-", "-x", "none", "-o", output, *options, input=source)
        return str(output)

    def compile_for(self, abi, source, *options):
        """As on a machine with that MPI: nothing in the program says where Dunlin is."""
        return self.compile(abi, source, f"-I{BUILD}/generated/{abi}/include", LIBRARIES[abi], *options)

    def need(self, found, package):
        if not found:
            self.skipTest(f"apt install {package}")
        return found

    def run_on_dunlin(self, ranks, *words):
        """Checks with the loader's log that every rank started Dunlin's library, and no vendor's."""
        result = self.launch(
            "-n", str(ranks), "-x", "LD_DEBUG=files", "-x", f"LD_DEBUG_OUTPUT={self.here}/log", *words
        )
        logs = list(self.here.glob("log.*"))
        started = re.findall(r"calling init: (.*)", "".join(path.read_text() for path in logs))
        for path in logs:
            path.unlink()
        libraries = [path for path in started if re.search(r"/libmpi(ch)?\.so", path)]
        self.assertEqual([Path(path).parents[1] for path in libraries], [PRIVATE] * ranks)
        return result
