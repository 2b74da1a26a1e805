"""Build systems find the Fortran interfaces of an installation that has been moved."""

import shlex

from compiling import MPIFORT, SOURCES, needs
from launching import BUILD, LaunchTest

EXAMPLE = SOURCES.parents[2] / "examples/halo.f90"
PROJECT = f"""
cmake_minimum_required(VERSION 3.20)
project(user Fortran)
find_package(MPI 5.0 REQUIRED)
if(NOT (MPI_Fortran_HAVE_F77_HEADER AND MPI_Fortran_HAVE_F90_MODULE AND MPI_Fortran_HAVE_F08_MODULE))
    message(FATAL_ERROR "an interface is missing")
endif()
add_executable(halo "{EXAMPLE}")
target_link_libraries(halo MPI::MPI_Fortran)
"""


@needs(MPIFORT, "gfortran")
class Building(LaunchTest):
    def install(self, name):
        self.command("cmake", "--install", BUILD, "--prefix", self.here / "first")
        return (self.here / "first").rename(self.here / name)

    def check_example(self, prefix, program):
        """Its sums are the same however the grid is shared out."""
        alone, shared = (self.command(prefix / "bin/mpiexec", "-n", n, program).stdout for n in "13")
        self.assertRegex(alone, r"^After 100 steps the heat is 1000.000, and its peak \d")
        self.assertEqual(shared, alone)

    def test_cmake_finds_it(self):
        prefix = self.install("my mpi")
        (self.here / "CMakeLists.txt").write_text(PROJECT)
        self.command("cmake", "-S", ".", "-B", "out", f"-DMPI_HOME={prefix}")
        self.command("cmake", "--build", "out")
        self.check_example(prefix, "out/halo")

    def test_the_wrappers_and_pkg_config(self):
        prefix = self.install("moved")
        for name in ("mpif77", "mpif90", "mpifort"):
            self.assertIn("-lmpifort_abi", self.command(prefix / "bin" / name, "-show").stdout.split())
        search = {"PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
        flags = self.command("pkg-config", "--cflags", "--libs", "mpi-fort", variables=search).stdout
        self.command("gfortran", "-std=f2018", "-Wall", "-Wextra", "-Werror", EXAMPLE, *shlex.split(flags))
        self.check_example(prefix, "./a.out")
