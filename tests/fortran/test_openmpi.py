"""Programs that Debian's Open MPI compiled run unchanged."""

from compiling import EveryInterface, FortranTest, needs


@needs("/usr/lib/*/libmpi_mpifh.so", "libopenmpi-dev")
class OpenMpi(EveryInterface, FortranTest):
    compiler = "mpifort.openmpi"

    def test_a_program_that_links_libraries_which_it_does_not_use(self):
        self.passes("include_file.f", flags=["-fallow-argument-mismatch", "-Wl,--no-as-needed"])
        self.assertIn("libmpi_usempif08.so.40", self.command("readelf", "-d", "program").stdout)
