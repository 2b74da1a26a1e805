"""Programs that Debian's MPICH compiled run unchanged."""

from compiling import EveryInterface, FortranTest, needs


@needs("/usr/lib/*/libmpichfort.so", "libmpich-dev")
class Mpich(EveryInterface, FortranTest):
    compiler = "mpifort.mpich"

    def test_array_sections(self):
        self.passes("sections.f90")
