"""What the Fortran tests share."""

import json
import unittest
from glob import glob
from pathlib import Path

from launching import BUILD, SANITIZED, LaunchTest

SOURCES = Path(__file__).resolve().parent / "sources"
MPIFORT = BUILD / "bin/mpifort"


def needs(file, package):
    if SANITIZED:
        return unittest.skip("a sanitized build has no Fortran")
    return unittest.skipUnless(glob(str(file)), f"install {package}, and run cmake again")


class FortranTest(LaunchTest):
    compiler = MPIFORT

    def passes(self, *sources, flags=()):
        """Builds a program of the sources, which check their own results, and runs it on 2 ranks."""
        paths = [SOURCES / name for name in ("checks.f90", *sources)]
        self.command(self.compiler, *flags, *paths, "-o", "program")
        self.launch("-n", "2", "./program")


class EveryInterface:
    """The programs that any MPI can compile."""

    def test_an_old_program_with_the_include_file(self):
        self.passes("include_file.f", flags=["-fallow-argument-mismatch"])

    def test_the_module_with_integer_handles(self):
        self.passes("integer_handles.f90")

    def test_callbacks_in_the_module_with_typed_handles(self):
        self.passes("callbacks.f90")

    def test_attributes_and_statuses_cross_languages(self):
        self.passes("languages.f90", "languages.c")

    def test_a_profile_names_the_programs_own_lines(self):
        self.command(self.compiler, "-g", SOURCES / "places.f90", "-o", "program")
        self.launch("-n", "2", "--profile", "out.json", "./program")
        sites = json.loads((self.here / "out.json").read_text())["sites"]
        found = {(site["function"], site["location"].split()[0]) for site in sites}
        lines = {9: "MPI_Bcast", 10: "MPI_Bcast", 11: "MPI_Send", 12: "MPI_Barrier"}
        self.assertEqual(found, {(function, f"places.f90:{line}") for line, function in lines.items()})
