"""An installation works after it has been moved, and build systems and loaders find it."""

import re
import shlex
import sys
import unittest

from commands import BUILD, SANITIZED, SUM_RANKS, CommandTest

PROJECT = """
cmake_minimum_required(VERSION 3.20)
project(user C CXX)
find_package(MPI 5.0 REQUIRED)
add_executable(in_c sum.c)
target_link_libraries(in_c MPI::MPI_C)
add_executable(in_cxx sum.cpp)
target_link_libraries(in_cxx MPI::MPI_CXX)
"""

# As Python, Java and .NET do. It fails if the thread-local variables outgrow the loader's small reserve.
LOAD_LATE = """
import ctypes, sys
mpi = ctypes.CDLL(sys.argv[1])
sys.exit(mpi.MPI_Init(None, None) or mpi.MPI_Finalize())
"""


class Installation(CommandTest):
    def install(self, name):
        self.output(
            "cmake", "--install", BUILD, "--component", "Unspecified", "--prefix", self.here / "first"
        )
        return (self.here / "first").rename(self.here / name)

    def test_it_moves_to_a_path_with_a_space(self):
        prefix = self.install("my mpi")
        self.output(prefix / "bin/mpicc", SUM_RANKS)
        self.check_sum_ranks(prefix, "./a.out")
        libraries = self.output("ldd", "a.out")
        self.assertIn(f"{prefix}/lib/libmpi_abi.so.1", libraries)
        self.assertIn(f"{prefix}/lib/libdunlin.so", libraries)

    def test_pkg_config_finds_it(self):
        prefix = self.install("moved")
        for name in ("dunlin", "mpi", "mpi-c", "mpi-cxx"):
            flags = self.output(
                "pkg-config", "--cflags", "--libs", name, PKG_CONFIG_PATH=prefix / "lib/pkgconfig"
            )
            self.assertIn(f"-I{prefix}/", flags)
        self.output("cc", SUM_RANKS, *shlex.split(flags))
        self.check_sum_ranks(prefix, "./a.out")

    @unittest.skipIf(SANITIZED, "FindMPI does not pass a sanitizer's flag to the linker")
    def test_cmake_finds_it(self):
        prefix = self.install("my mpi")
        (self.here / "CMakeLists.txt").write_text(PROJECT)
        for name in ("sum.c", "sum.cpp"):
            (self.here / name).write_text(SUM_RANKS.read_text())
        self.output("cmake", "-S", ".", "-B", "out", f"-DMPI_HOME={prefix}")
        self.assertIn(f"={prefix}/bin/mpiexec\n", (self.here / "out/CMakeCache.txt").read_text())
        self.output("cmake", "--build", "out")
        self.check_sum_ranks(prefix, "out/in_c")
        self.check_sum_ranks(prefix, "out/in_cxx")

    @unittest.skipIf(SANITIZED, "a sanitizer must be loaded first")
    def test_a_running_program_can_load_it(self):
        self.output(
            BUILD / "bin/mpiexec", "-n", "2", sys.executable, "-c", LOAD_LATE, BUILD / "lib/libmpi_abi.so.1"
        )

    def test_the_libraries_export_only_their_own_names(self):
        for library, pattern in (("libdunlin.so", "dn_"), ("libmpi_abi.so.1", "P?MPIX?_|dn_standard_")):
            names = self.output("nm", "-D", "--defined-only", "-j", BUILD / "lib" / library).split()
            self.assertGreater(len(names), 100)
            self.assertEqual([name for name in names if not re.match(pattern, name)], [])
