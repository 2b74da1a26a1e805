"""Programs get Dunlin however they ask for their MPI."""

import shutil
import sys

from foreigners import PRIVATE, ForeignTest
from launching import BUILD

VENDOR = """
#include <string.h>
int MPI_Get_library_version(char *text, int *length) { strcpy(text, "Vendor"); return 0; }
"""

TELL = """
#include <stdio.h>
int MPI_Get_library_version(char *text, int *length);
char text[8192];
int main(void) { MPI_Get_library_version(text, &(int){0}); printf("%.6s\\n", text); }
"""

OPEN = """
import ctypes, sys
for name in sys.argv[1:]:
    library, text = ctypes.CDLL(name), ctypes.create_string_buffer(8192)
    library.MPI_Get_library_version(text, ctypes.byref(ctypes.c_int()))
    print(text.value.split()[0].decode(), "openmpi" if hasattr(library, "ompi_mpi_int") else "other")
"""


class Redirection(ForeignTest):
    def vendor(self, name):
        return self.compile(f"vendor/{name}", VENDOR, "-shared", "-fPIC", f"-Wl,-soname,{name}")

    def program(self, name="libmpi.so.12"):
        return self.compile(
            "tell", TELL, self.vendor(name), f"-Wl,--disable-new-dtags,-rpath,{self.here}/vendor"
        )

    def test_each_library_is_replaced_despite_an_rpath(self):
        for name in ("libmpi.so.12", "libmpich.so.12", "libmpi.so.40", "libmpi_abi.so.1"):
            with self.subTest(name):
                program = self.program(name)
                self.assertEqual(self.command(program).stdout, "Vendor\n")
                self.assertEqual(self.lines("-n", "2", program), ["Dunlin"] * 2)

    def test_behind_a_script_and_with_an_empty_environment(self):
        program = self.program()
        self.assertEqual(self.lines("sh", "-c", f"cd / && {program}"), ["Dunlin"])
        self.assertEqual(self.lines("-envnone", program), ["Dunlin"])

    def test_it_can_be_turned_off(self):
        program = self.program()
        self.assertEqual(self.lines("--no-redirect", program), ["Vendor"])
        self.assertEqual(self.lines(program, variables={"DUNLIN_REDIRECT": "0"}), ["Vendor"])
        self.assertEqual(self.lines(BUILD / "bin/mpiexec", "--no-redirect", program), ["Vendor"])

    def test_the_wrapper_and_mpiexec_work_from_a_moved_installation(self):
        prefix = self.here / "moved here"
        shutil.copytree(PRIVATE, prefix / "lib/dunlin", symlinks=True)
        (prefix / "bin").mkdir()
        for name in ("bin/mpiexec", "bin/dunlin-run", "lib/libmpi_abi.so.1", "lib/libdunlin.so"):
            shutil.copy(BUILD / name, prefix / name)
        program = self.program()
        for command in ("bin/dunlin-run", "bin/mpiexec"):
            self.assertEqual(self.command(prefix / command, program).stdout, "Dunlin\n")
            self.assertIn(f"{prefix}/lib/dunlin/mpich", self.command(prefix / command, "ldd", program).stdout)

    def test_libraries_that_are_opened_later(self):
        vendor = self.vendor("libmpi.so.12.2.2")
        (self.here / "vendor/libmpi.so").symlink_to("libmpi.so.12.2.2")
        wanted = {
            "libmpi.so.12": "Dunlin other",
            vendor: "Dunlin other",
            f"{self.here}/vendor/libmpi.so": "Dunlin other",
            "msmpi.dll": "Dunlin other",
            "libmsmpi.dll.so": "Dunlin other",
            "libmpi.so.40": "Dunlin openmpi",
            "libmpi.so": "Dunlin openmpi",
            self.vendor("libmpi.so.120"): "Vendor other",
            self.vendor("libcompile.so.12"): "Vendor other",
        }
        lines = self.launch(sys.executable, "-c", OPEN, *wanted).stdout.splitlines()
        self.assertEqual(dict(zip(wanted, lines)), wanted)

    def test_a_missing_cxx_library_is_not_missed(self):
        for name in ("libmpicxx.so.12", "libmpi_cxx.so.40"):
            with self.subTest(name):
                program = self.compile(
                    "tell", TELL, "-Wl,--no-as-needed", self.vendor("libmpi.so.12"), self.vendor(name)
                )
                shutil.rmtree(self.here / "vendor")
                self.assertEqual(self.lines(program), ["Dunlin"])

    def test_a_native_program_is_spared_the_module_unless_it_would_load_another_library(self):
        source = """
        #include <mpi.h>
        #include <stdio.h>
        #include <stdlib.h>
        int main(void) { MPI_Wtick(); puts(getenv("LD_AUDIT") ? "with" : "without"); }"""
        program = self.compile("native", source, compiler=BUILD / "bin/mpicc")
        self.assertEqual(self.lines(program), ["without"])
        self.vendor("libmpi_abi.so.1")
        self.assertEqual(
            self.lines(program, variables={"LD_LIBRARY_PATH": f"/nowhere:{self.here}/vendor"}), ["with"]
        )
