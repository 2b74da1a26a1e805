"""An error that no handler takes ends the whole job, and says where and why."""

import subprocess
import unittest

from launching import BUILD, PATIENCE

MPI_ERR_ARG = 13
MPI_ERR_OTHER = 16


class FatalErrors(unittest.TestCase):
    def check(self, mistake: str, status: int, *words: str, options: tuple[str, ...] = ()) -> None:
        program = BUILD / "tests/runtime/programs/mistake"
        command = [str(BUILD / "bin/mpiexec"), *options, "-n", "3", str(program), mistake]
        result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False)
        self.assertEqual(result.returncode, status, result.stderr)
        for word in words:
            self.assertIn(word, result.stderr)

    def test_a_bad_argument_is_described(self) -> None:
        self.check("color", MPI_ERR_ARG, "rank 2", "MPI_Comm_split", "MPI_ERR_ARG", "color is -7")

    def test_abort_gives_its_code(self) -> None:
        self.check("abort", 42, "rank 2")

    def test_the_programs_own_error_is_described(self) -> None:
        self.check("own", MPI_ERR_OTHER, "MPI_Comm_call_errhandler", "the mesh is tangled")

    def test_a_call_before_init_is_fatal(self) -> None:
        self.check("early", MPI_ERR_OTHER, "MPI_Dims_create", "before MPI_Init")

    def test_the_launcher_chooses_the_initial_handler(self) -> None:
        self.check("early", 0, options=("-initial-errhandler", "mpi_errors_return"))
