"""Programs that Debian's Open MPI compiled run unchanged."""

from compiling import EveryInterface, FortranTest, needs


@needs("/usr/lib/*/libmpi_mpifh.so", "libopenmpi-dev")
class OpenMpi(EveryInterface, FortranTest):
    compiler = "mpifort.openmpi"
