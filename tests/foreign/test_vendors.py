"""Dunlin agrees with the headers and the C++ libraries of Debian's MPICH and Open MPI."""

import re
import shutil

from foreigners import HERE, ForeignTest
from launching import BUILD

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


class Vendors(ForeignTest):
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
