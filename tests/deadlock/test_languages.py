"""A report points into the user's source through every interface. Java's and .NET's tests have their own."""

import shutil
import sys
import unittest

from jobs import JobTest, on_one_machine
from launching import BUILD, SANITIZED

C = """#include <mpi.h>
int main(void)
{
    MPI_Init(0, 0);
    MPI_Recv(0, 0, MPI_INT, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
"""
FORTRAN = """program stuck
  use mpi_f08
  integer :: value
  call MPI_Init()
  call MPI_Recv(value, 1, MPI_INTEGER, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
  call MPI_Finalize()
end program
"""
PYTHON = f"""from ctypes import CDLL, c_void_p
mpi = CDLL({str(BUILD / "lib/libmpi_abi.so.1")!r})
world, byte = c_void_p(0x101), c_void_p(0x247)
mpi.MPI_Init(None, None)
mpi.MPI_Recv(None, 0, byte, 0, 7, world, None)
"""


@unittest.skipIf(SANITIZED, "a sanitized build has no other interfaces")
class Languages(JobTest):
    def source(self, name, text):
        (self.here / name).write_text(text)
        return name

    def check(self, name, *commands):
        for job in [self.begin(*on_one_machine(2), *command) for command in commands]:
            self.assertIn(f"ranks 0-1 wait in MPI_Recv at {name}:5 in ", self.finish(job, 1))

    def test_the_interfaces_of_mpich_and_open_mpi(self):
        name = self.source("stuck.c", C)
        for abi, version in (("mpich", 12), ("openmpi", 40)):
            folder = BUILD / "lib/dunlin" / abi
            linking = [folder / f"libmpi.so.{version}", f"-Wl,-rpath,{folder}"]
            self.command("cc", "-g", f"-I{BUILD}/generated/{abi}/include", name, *linking, "-o", abi)
        self.check(name, ["./mpich"], ["./openmpi"])

    @unittest.skipUnless(shutil.which("gfortran"), "install gfortran")
    def test_fortran(self):
        self.command(BUILD / "bin/mpifort", "-g", self.source("stuck.f90", FORTRAN))
        self.check("stuck.f90", ["./a.out"])

    @unittest.skipIf(sys.version_info >= (3, 13), "this Python does not show its stack")
    def test_python(self):
        self.check("stuck.py", [sys.executable, self.source("stuck.py", PYTHON)])
