"""What the tests of calls in other languages than C share."""

import functools
import subprocess
import sys
import unittest
from pathlib import Path

from launching import BUILD, PATIENCE, PEERS

PROGRAMS = Path(__file__).resolve().parent / "programs"
CONDA_PYTHON = PEERS / "mpi4py/bin/python"


@functools.cache
def find_python():
    """The system's comes first, since Debian's mpi4py is built for Open MPI, and conda's for MPICH."""
    probe = "import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, ['mpi4py', 'numpy'])))"
    for python in filter(Path.exists, map(Path, ["/usr/bin/python3", sys.executable, CONDA_PYTHON])):
        if subprocess.run([python, "-c", probe], timeout=PATIENCE).returncode == 0:
            return python
    return None


needs_python = unittest.skipUnless(find_python(), "needs python3-mpi4py and python3-numpy")
needs_fortran = unittest.skipUnless((BUILD / "include/dunlin_calls.mod").exists(), "needs gfortran")


def compile_fortran(test, *sources):
    """Gives the program, which is named after the last source."""
    flags = ["-std=f2018", "-Wall", "-Werror", "-fcheck=bounds,pointer"]
    name = sources[-1].stem
    test.command(BUILD / "bin/mpifort", *flags, *sources, "-ldunlin_call_fortran", "-o", name)
    return f"./{name}"
