"""What the header declares, what the libraries export, and what a fatal mistake says."""

import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from launching import BUILD, PATIENCE, SANITIZED

HEADER = BUILD / "include/mpi.h"
DECLARED = set(re.findall(r"^\w+ (MPI_\w+)\(", HEADER.read_text(), re.MULTILINE))


def symbols(option, *files):
    """Maps the names in the files' dynamic symbol tables to nm's letter for them."""
    command = ["nm", "--dynamic", "--portability", option, *files]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    return {words[0]: words[1] for words in map(str.split, lines) if len(words) > 1}


class Header(unittest.TestCase):
    def check_compiles(self, compiler, language, standards):
        source = "#include <mpi.h>\nMPI_Comm world = MPI_COMM_WORLD;\nchar name[MPI_MAX_OBJECT_NAME];\n"
        source += "#include <mpi-ext.h>\nMPI_Datatype types[] = {MPIX_SHORT_FLOAT, MPIX_BFLOAT16};\n"
        for standard in standards:
            options = [f"-std={standard}", "-pedantic", "-Wall", "-Wextra", "-Werror", "-fsyntax-only"]
            command = [compiler, *options, f"-I{HEADER.parent}", "-x", language, "-"]
            result = subprocess.run(command, input=source, capture_output=True, text=True)
            self.assertEqual(result.returncode, 0, f"{standard}: {result.stderr}")

    def test_it_is_c_of_any_age(self):
        self.check_compiles("cc", "c", ["c89", "c99", "c11", "c2x"])

    @unittest.skipUnless(shutil.which("c++"), "there is no C++ compiler")
    def test_it_is_cxx_of_any_age(self):
        self.check_compiles("c++", "c++", ["c++98", "c++11", "c++20"])

    def test_it_has_as_many_functions_as_the_standard_abi(self):
        for_fortran = {name for name in DECLARED if re.search(r"_(c|f|f08)2(c|f|f08)$", name)}
        self.assertEqual(len(DECLARED - for_fortran), 664)


class Libraries(unittest.TestCase):
    def test_the_library_exports_each_function_weakly_beside_its_twin(self):
        expected = dict.fromkeys(DECLARED, "W") | {f"P{name}": "T" for name in DECLARED}
        expected |= {name.replace("MPI_", "dn_standard_"): "T" for name in DECLARED}
        expected |= {f"MPI_{f}_{s}_IGNORE": "B" for f in ("F", "F08") for s in ("STATUS", "STATUSES")}
        expected |= {f"MPIX_Query_{vendor}_support": "T" for vendor in ("cuda", "rocm")}
        exported = symbols("--defined-only", BUILD / "lib/libmpi_abi.so.1")
        behind_shortcuts = {name for name in exported if "_checked_" in name}
        self.assertLessEqual({name.replace("_checked_", "_") for name in behind_shortcuts}, set(expected))
        self.assertEqual(exported, expected | dict.fromkeys(behind_shortcuts, "T"))

    def test_the_engine_neither_has_nor_calls_an_mpi_function(self):
        names = symbols("--extern-only", BUILD / "lib/libdunlin.so")
        self.assertIn("dn_send", names)
        self.assertEqual([name for name in names if re.match("P?MPI_", name)], [])

    def test_the_library_calls_no_mpi_function(self):
        command = ["readelf", "--relocs", "--wide", BUILD / "lib/libmpi_abi.so.1"]
        relocations = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        self.assertIn("dn_send", relocations)
        self.assertNotIn("MPI_", relocations)


class Coverage(unittest.TestCase):
    def test_some_test_program_calls_each_function(self):
        tests = Path(__file__).resolve().parents[1]
        programs = [BUILD / "tests" / path.relative_to(tests).with_suffix("") for path in tests.glob("*/*.c")]
        programs += [path for path in BUILD.glob("tests/*/programs/*") if path.is_file()]
        if not all(path.exists() for path in programs):
            self.skipTest("only some of the tests have been built")
        self.assertEqual(sorted(DECLARED - symbols("--undefined-only", *programs).keys()), [])


class Mistakes(unittest.TestCase):
    def check_says(self, mistake, *phrases):
        command = [BUILD / "bin/mpiexec", "-n", "2", BUILD / "tests/abi/programs/misuse", mistake]
        result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
        self.assertNotEqual(result.returncode, 0)
        for phrase in phrases:
            self.assertIn(phrase, result.stderr)

    def test_a_bad_argument_is_named_with_its_function_value_and_rank(self):
        self.check_says("rank", "MPI_Send", "dest is 9", "0 to 1", "rank 1", "MPI_ERR_RANK")

    def test_a_call_before_init(self):
        self.check_says("early", "MPI_Comm_rank", "before MPI_Init")

    def test_a_call_after_finalize(self):
        self.check_says("late", "MPI_Comm_rank", "after MPI_Finalize")

    def test_a_session_does_not_make_the_world(self):
        self.check_says("session", "MPI_COMM_WORLD", "only between MPI_Init and MPI_Finalize")

    @unittest.skipIf(SANITIZED, "Python cannot load a library that was built with a sanitizer")
    def test_no_function_crashes_on_null_pointers_or_invented_handles(self):
        command = [sys.executable, Path(__file__).parent / "programs/call_everything.py", BUILD]
        with tempfile.TemporaryDirectory() as folder:
            result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=PATIENCE)
        self.assertEqual(result.stdout.splitlines()[-1:], ["done"], result.stderr)
