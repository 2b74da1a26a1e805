"""Fortran's array sections in device memory."""

import unittest
from pathlib import Path

from drivers import DRIVER, STAND_IN
from launching import BUILD, LaunchTest

MPIFORT = BUILD / "bin/mpifort"


@unittest.skipUnless(MPIFORT.exists(), "gfortran is not installed")
class Fortran(LaunchTest):
    def test_sections_with_gaps_are_sent_and_reduced(self):
        source = Path(__file__).parent / "sources/sections.f90"
        self.command(MPIFORT, source, f"-L{STAND_IN['LD_LIBRARY_PATH']}", "-lcuda", "-o", "sections")
        self.launch("-n", "2", "./sections", variables=DRIVER)
