/* What tells the Fortran interface of one ABI from another's, beyond mpi.h and the exported names.
 * Each file of dialects/ defines one. */
#pragma once

#include <stdbool.h>

/* Fortran's special arguments are variables, known by their addresses. */
typedef enum {
    FORTRAN_BOTTOM,
    FORTRAN_IN_PLACE,
    FORTRAN_BUFFER_AUTOMATIC,
    FORTRAN_STATUS_IGNORE,
    FORTRAN_STATUSES_IGNORE,
    FORTRAN_ERRCODES_IGNORE,
    FORTRAN_UNWEIGHTED,
    FORTRAN_WEIGHTS_EMPTY,
    FORTRAN_ARGV_NULL,
    FORTRAN_ARGVS_NULL,
    FORTRAN_SENTINELS
} fortran_sentinel;

/* A sentinel has a variable for each spelling of its common block, or for each module. */
enum { FORTRAN_SPELLINGS = 3 };

typedef struct {
    void *sentinels[FORTRAN_SPELLINGS][FORTRAN_SENTINELS]; /* the first is that of mpi_f08 */
    int older_spelling;                                    /* the one that mpif.h has with gfortran */
    int key_offset;              /* by which a predefined attribute's key is larger than in C */
    bool waitall_fills_statuses; /* MPI_WAITALL writes every word of a status, the error too */
} fortran_dialect;

extern const fortran_dialect fortran_this_dialect __attribute__((visibility("hidden")));

/* Marks the variable that stands for a common block. It must not look uninitialised, or the linker would
 * give each shared library that declares the block a copy of its own. */
#define FORTRAN_COMMON __attribute__((section(".data"), aligned(64)))

static inline bool fortran_is(const void *address, fortran_sentinel sentinel)
{
    for (int i = 0; i < FORTRAN_SPELLINGS; i++)
        if (address == fortran_this_dialect.sentinels[i][sentinel] && address)
            return true;
    return false;
}
