"""Debian's programs for MPICH and Open MPI run as they are installed."""

import shutil
from pathlib import Path

from foreigners import PRIVATE, ForeignTest

# HPL's parameters, one a line: a matrix of order 200 in blocks of 19 on a grid of 1 by 2.
HPCC_INPUT = "title title out 8 1 200 1 19 0 1 1 2 16.0 1 2 1 4 1 2 1 1 1 1 1 1 2 64 0 0 1 8 rule 0 0 0 0"

# The same for ScaLAPACK's test of LU: orders 13 and 40 in blocks of 3, on grids of 2 by 1 and 1 by 2.
# The last word leaves out the condition estimate, in which ScaLAPACK 2.2.1 branches on an unset variable.
LU_INPUT = "'title' 'title' 'out' 6 2 13,40 13,40 1 3 1 3 1 3 2 2,1 1,2 1.0 F"


class Packages(ForeignTest):
    def test_hpcc(self):
        program = self.need(shutil.which("hpcc"), "hpcc")
        (self.here / "hpccinf.txt").write_text(HPCC_INPUT.replace(" ", "\n") + "\n")
        self.run_on_dunlin(2, program)
        report = (self.here / "hpccoutf.txt").read_text()
        self.assertNotIn("FAILED", report)
        for line in ("Success=1", "CommWorldProcs=2", "HPL_N=200", "MPIRandomAccess_Errors=0"):
            self.assertIn(line, report.splitlines())

    def test_netpipe_with_its_integrity_check(self):
        program = self.need(shutil.which("NPmpich2"), "netpipe-mpich2")
        report = self.run_on_dunlin(2, program, "-i", "-n", "3", "-u", "1000000").stderr
        self.assertGreater(report.count("Integrity check passed"), 30)
        self.assertNotIn("failed", report)

    def test_scalapack_in_both_flavours(self):
        self.need(list(PRIVATE.glob("mpich/libmpifort*")), "gfortran")
        for abi in ("mpich", "openmpi"):
            folder = self.need(
                next(Path("/usr/lib").glob(f"*/scalapack/{abi}-tests"), None), "scalapack-mpi-test"
            )
            (self.here / "LU.dat").write_text(LU_INPUT.replace(" ", "\n") + "\n")
            report = self.run_on_dunlin(2, folder / "xdlu").stdout
            self.assertRegex(report, r"\b4 tests completed and passed")
            self.assertRegex(report, r"\b0 tests completed and failed")
