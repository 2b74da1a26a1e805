"""The Fortran libraries of the other ABIs, which need no Fortran compiler."""

import sys
import unittest

from compiling import SOURCES
from launching import BUILD, SANITIZED, LaunchTest

# Intel Fortran's descriptor holds the address, the element's size, an offset, flags and the rank.
SEND_WITH_INTEL_DESCRIPTOR = """
from ctypes import CDLL, byref, c_int, c_long
zero = byref(c_int())
CDLL("libmpifort.so.12").mpi_send_f08ts_((c_long * 6)(0, 4, 0, 7, 0), zero, zero, zero, zero, zero, None)
"""


@unittest.skipIf(SANITIZED, "a sanitized build has no Fortran")
class Libraries(LaunchTest):
    def test_every_procedure_has_four_manglings_and_a_twin(self):
        libraries = ["mpich/libmpifort.so.12", "mpich/libmpichfort.so.12", "openmpi/libmpi_mpifh.so.40"]
        for library in libraries:
            listing = self.command("nm", "-D", "--defined-only", "-j", BUILD / "lib/dunlin" / library)
            names = set(listing.stdout.split())
            stems = [name[:-2] for name in names if name.startswith("mpi_") and name.endswith("__")]
            self.assertGreater(len(stems), 430)
            wanted = {
                each
                for stem in stems
                for twin in (stem, f"p{stem}")
                for each in (twin, f"{twin}_", f"{twin}__", twin.upper())
            }
            self.assertEqual(wanted - names, set(), library)

    def test_a_managed_program_loads_them_by_their_plain_names(self):
        lines = self.launch("-n", "1", sys.executable, SOURCES / "managed.py").stdout.splitlines()
        self.assertEqual(lines, ["status 6 True 444 0 55", "index 2", "index undefined"])

    def test_another_compilers_descriptor_is_refused(self):
        result = self.launch("-n", "1", sys.executable, "-c", SEND_WITH_INTEL_DESCRIPTOR, status=1)
        self.assertIn("mpi_f08 was not compiled by gfortran", result.stderr)
