"""What the other ABIs export, and how they live beside each other."""

import shutil
import sys
import unittest

from foreigners import LIBRARIES, ForeignTest
from launching import BUILD, FAR

PROGRAM = """
#include <mpi.h>
#include <stdio.h>
int MPIX_Comm_failure_ack(MPI_Comm comm), MPIX_Query_cuda_support(void);
int main(int count, char **words)
{
    int size = 0;
    MPI_Init(0, 0);
    %s
    return MPI_Finalize();
}
"""

# The standard ABI's names are loaded first and for all to see, so they would capture any call by name.
ALL_THREE = """
import sys
from ctypes import CDLL, RTLD_GLOBAL, addressof, byref, c_char, c_int, c_void_p
standard, mpich, openmpi = (CDLL(name, RTLD_GLOBAL) for name in sys.argv[1:])
address = lambda name: c_void_p(addressof(c_char.in_dll(openmpi, "ompi_mpi_" + name)))
mpich.MPI_Init(None, None)
copy, value = c_void_p(), c_int(7)
openmpi.MPI_Comm_dup(address("comm_self"), byref(copy))
standard.MPI_Send(byref(value), 1, c_void_p(0x209), 0, 5, copy)
status, received = (c_int * 5)(), c_int()
mpich.PMPI_Recv(byref(received), 1, 0x4C000405, -2, -1, c_int(copy.value), status)
print(received.value, *status)
openmpi.PMPI_Finalize()
"""

# A char, and a misaligned MPI_DOUBLE_INT. Prints the extent as each ABI makes it, and that of a copy.
EXTENTS = """
import sys
from ctypes import CDLL, byref, c_int, c_long, c_void_p
standard, mpich = (CDLL(name) for name in sys.argv[1:3])
standard.MPI_Init(None, None)
ours, theirs, copy = c_void_p(), c_int(), c_void_p()
def make(library, handle, pair, char, result):
    types = (handle * 2)(char, pair)
    library.MPI_Type_create_struct(2, (c_int * 2)(1, 1), (c_long * 2)(0, 1), types, byref(result))
make(standard, c_void_p, 0x229, 0x243, ours)
make(mpich, c_int, c_int(0x8C000001).value, 0x4C000101, theirs)
theirs = c_void_p(theirs.value % 2**32)
standard.MPI_Type_dup(theirs, byref(copy))
for each in ours, theirs, copy:
    extent = c_long()
    standard.MPI_Type_get_extent(each, byref(c_long()), byref(extent))
    print(extent.value)
standard.MPI_Finalize()
"""

# Puts two items of such a type into the window of rank 1, which has only the standard ABI.
PADDED_PUT = """
static char memory[64];
MPI_Win window;
MPI_Datatype type, types[] = {MPI_CHAR, MPI_DOUBLE_INT};
int rank;
MPI_Comm_rank(MPI_COMM_WORLD, &rank);
MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 1}, types, &type);
MPI_Type_commit(&type);
MPI_Win_create(memory, sizeof memory, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
MPI_Win_fence(0, window);
if (rank == 0) MPI_Put((char[48]){[24] = 1}, 2, type, 1, 0, 2, type, window);
MPI_Win_fence(0, window);
if (rank == 1) printf("%d\\n", memory[24]);
MPI_Win_free(&window);
"""


class Abis(ForeignTest):
    def names(self, library, option="--defined-only"):
        return set(self.command("nm", "-D", "-j", option, library).stdout.split())

    def test_each_has_every_function_of_the_standard_abi_and_calls_none_by_name(self):
        standard = {name for name in self.names(BUILD / "lib/libmpi_abi.so.1") if "MPI_" in name}
        for library in LIBRARIES.values():
            self.assertEqual(standard - self.names(library), set())
            self.assertNotIn("MPI_", self.command("readelf", "--relocs", "--wide", library).stdout)

    def test_three_abis_share_one_engine(self):
        lines = self.lines(
            sys.executable, "-c", ALL_THREE, BUILD / "lib/libmpi_abi.so.1", *LIBRARIES.values()
        )
        self.assertEqual(lines, ["7 4 0 0 5 0"])

    def test_a_type_has_the_extent_of_the_face_that_made_it(self):
        result = self.launch(sys.executable, "-c", EXTENTS, BUILD / "lib/libmpi_abi.so.1", LIBRARIES["mpich"])
        self.assertEqual(result.stdout.split(), ["16", "24", "24"])

    @unittest.skipUnless(shutil.which("fi_info"), "install libfabric-dev and libfabric-bin")
    def test_a_type_keeps_its_extent_at_a_target_with_another_face(self):
        origin = self.compile_for("mpich", PROGRAM % PADDED_PUT)
        target = self.compile("target", PROGRAM % PADDED_PUT, compiler=BUILD / "bin/mpicc")
        self.assertEqual(self.lines(origin, ":", target, variables=FAR), ["1"])

    def test_each_face_has_its_own_handler_for_cxx(self):
        source = """
        #include <dlfcn.h>
        #include <mpi.h>
        #include <stdio.h>
        void ompi_mpi_cxx_comm_throw_excptn_fctn(void) { puts("thrown"); }
        int main(int count, char **words)
        {
            MPI_Init(0, 0);
            if (dlopen(words[1], RTLD_NOW))
                MPI_Comm_set_errhandler(MPI_COMM_WORLD, (MPI_Errhandler)&ompi_mpi_errors_throw_exceptions);
            MPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_OTHER);
            return MPI_Finalize();
        }
        """
        program = self.compile_for("openmpi", source, "-rdynamic", "-ldl")
        self.assertEqual(self.lines(program, LIBRARIES["mpich"]), ["thrown"])

    def test_the_programs_of_a_job_may_have_different_abis(self):
        body = """
        MPI_Comm_rank(MPI_COMM_WORLD, &size);
        MPI_Allreduce(MPI_IN_PLACE, &size, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD), printf("%d\\n", size);"""
        first, second = (self.compile_for(abi, PROGRAM % body) for abi in LIBRARIES)
        self.assertEqual(self.lines(first, ":", second), ["1"] * 2)

    def test_a_missing_extension_is_named_only_when_it_is_called(self):
        source = (
            PROGRAM % "if (count > 1 || MPIX_Query_cuda_support()) MPIX_Comm_failure_ack(MPI_COMM_WORLD);"
        )
        for abi, vendor in (("mpich", "MPICH"), ("openmpi", "Open MPI")):
            program = self.compile_for(abi, source, "-Wl,-z,now")
            self.launch(program)
            message = self.launch(program, "revoke", status=None).stderr
            self.assertRegex(message, f"MPIX_Comm_failure_ack: .* extension of {vendor}, which Dunlin lacks")

    def test_a_program_may_copy_the_predefined_objects(self):
        body = """
        MPI_Group group;
        MPI_Comm_group(MPI_COMM_WORLD, &group), MPI_Group_size(group, &size), MPI_Group_free(&group);
        printf("%d %d\\n", size, group == MPI_GROUP_NULL);"""
        program = self.compile_for("openmpi", PROGRAM % body, "-fno-pie", "-no-pie")
        self.assertRegex(
            self.command("readelf", "--relocs", "--wide", program).stdout, "COPY .*ompi_mpi_comm_world"
        )
        self.assertEqual(self.lines("-n", "2", program), ["2 1"] * 2)

    def test_the_four_types_of_ms_mpi_have_their_windows_sizes(self):
        body = """
        MPI_Datatype types[] = {0x4c000407, 0x4c000408, 0x4c00020e, 0x4c00080c};
        for (int i = 0; i < 4; i++) MPI_Type_size(types[i], &size), printf("%d", size);"""
        self.assertEqual(self.lines(self.compile_for("mpich", PROGRAM % body)), ["4428"])

    def test_open_mpis_own_split_types(self):
        body = """
        enum { OMPI_COMM_TYPE_HOST = 9 };
        MPI_Comm part;
        MPI_Comm_split_type(MPI_COMM_WORLD, OMPI_COMM_TYPE_HOST, 0, MPI_INFO_NULL, &part);
        MPI_Comm_size(part, &size), printf("%d\\n", size);"""
        self.assertEqual(self.lines("-n", "2", self.compile_for("openmpi", PROGRAM % body)), ["2"] * 2)
