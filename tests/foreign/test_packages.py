"""Debian's programs for MPICH and Open MPI run as they are installed."""

import re
import shutil
from pathlib import Path

from foreigners import HERE, PRIVATE, ForeignTest
from launching import BUILD

# HPL's parameters, one a line: a matrix of order 200 in blocks of 19 on a grid of 1 by 2.
HPCC_INPUT = "title title out 8 1 200 1 19 0 1 1 2 16.0 1 2 1 4 1 2 1 1 1 1 1 1 2 64 0 0 1 8 rule 0 0 0 0"

# The same for ScaLAPACK's test of LU: orders 13 and 40 in blocks of 3, on grids of 2 by 2 and 1 by 4.
LU_INPUT = "'title' 'title' 'out' 6 2 13,40 13,40 1 3 1 3 1 3 2 2,1 2,4 1.0 T"

# Keeps the vendors' own libraries from starting a daemon or opening the network.
ALONE = {
    "OMPI_MCA_ess_singleton_isolated": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self",
    "UCX_TLS": "self",
}

PRINTER = """
#include <mpi.h>
#include <stddef.h>
#include <stdio.h>
int main(void) { MPI_Init(0, 0); %s return MPI_Finalize(); }
"""


class Packages(ForeignTest):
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
        faces = [path for path in started if re.search(r"/libmpi(ch)?\.so", path)]
        self.assertEqual([Path(path).parents[1] for path in faces], [PRIVATE] * ranks)
        return result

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
            report = self.run_on_dunlin(4, folder / "xdlu").stdout
            self.assertRegex(report, r"\b4 tests completed and passed")
            self.assertRegex(report, r"\b0 tests completed and failed")

    def test_the_vendors_cxx_bindings(self):
        """Debian builds those of Open MPI without exceptions."""
        for abi, more in (("mpich", {"erased copy", "handled 1", "caught 1"}), ("openmpi", set())):
            compiler = self.need(shutil.which(f"mpicxx.{abi}"), f"lib{abi}-dev")
            self.command(compiler, "-w", HERE / "bindings.cpp", "-o", "bindings")
            lines = set(self.run_on_dunlin(2, "./bindings").stdout.splitlines()) - {"erased original"}
            self.assertEqual(lines, {"product 6"} | more)

    def test_the_constants_and_the_status_are_those_of_the_vendors_header(self):
        for abi in ("mpich", "openmpi"):
            compiler = self.need(shutil.which(f"mpicc.{abi}"), f"lib{abi}-dev")
            header = (BUILD / f"generated/{abi}/include/mpi.h").read_text()
            theirs = self.command(compiler, "-E", "-dD", "-x", "c", "-", input="#include <mpi.h>").stdout
            names = set(re.findall(r"#define (MPI_\w+)", header)) & set(re.findall(r"MPI_\w+", theirs))
            # What changes between the vendor's builds, or is an address, or cannot be compiled any more.
            names = [
                name for name in sorted(names) if not re.search("VERSION$|_FN|MPI_[LU]B$|INTEGER16", name)
            ]
            self.assertGreater(len(names), 250)
            source = self.printer_of(header, names)
            ours, vendors = self.compile_for(abi, source), self.compile("vendors", source, compiler=compiler)
            self.assertEqual(
                self.launch(ours).stdout.splitlines(),
                self.command(vendors, variables=ALONE).stdout.splitlines(),
            )

    def printer_of(self, header, names):
        """A program that prints each constant. Of a handle it prints the number in Fortran."""
        values = [
            "sizeof(MPI_Status)",
            *(f"offsetof(MPI_Status, MPI_{each})" for each in ("SOURCE", "TAG", "ERROR")),
        ]
        for name in names:
            kind = re.search(rf"#define {name} \(\(MPI_([A-Z][a-z]+)\)", header)
            is_handle = kind and kind[1] != "Offset"
            values.append(f"MPI_{kind[1].replace('Datatype', 'Type')}_c2f({name})" if is_handle else name)
        lines = "".join(f'printf("{value} %ld\\n", (long)({value}));\n' for value in values)
        return PRINTER % lines
