"""Programs that Dunlin's own mpifort compiles."""

from compiling import MPIFORT, EveryInterface, FortranTest, needs


@needs(MPIFORT, "gfortran")
class Interfaces(EveryInterface, FortranTest):
    def test_array_sections(self):
        self.passes("sections.f90", flags=["-O2"])

    def test_the_newest_procedures(self):
        self.passes("newest.f90", flags=["-O2"])

    def test_a_profiler_replaces_procedures(self):
        self.passes("profiler.f90")
