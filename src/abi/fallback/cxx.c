/* Stands in for libmpi_cxx, libmpicxx and libmpichcxx where the loader does not find the vendor's own.
 *
 * The vendors' mpicxx links that library to every program, though few use the C++ bindings. With Open MPI,
 * merely including mpi.h also imports the four functions below, which only a user of the bindings would call.
 */
#include <stdio.h>
#include <stdlib.h>

static void refuse(void)
{
    fputs("Dunlin: this program uses Open MPI's C++ bindings, which need Open MPI's own libmpi_cxx.so.40\n",
          stderr);
    abort();
}

#define REFUSED(name, symbol) void name(void) __asm__(symbol) __attribute__((alias("refuse")))

REFUSED(construct_comm, "_ZN3MPI4CommC2Ev");
REFUSED(free_datatype, "_ZN3MPI8Datatype4FreeEv");
REFUSED(free_window, "_ZN3MPI3Win4FreeEv");
REFUSED(intercept_operation, "ompi_mpi_cxx_op_intercept");
