/* What only Fortran has: MPI_Sizeof, MPI_F_sync_reg, and the operators of other ABIs' modules. */

#include "arrays/section.h"
#include "calls/arguments.h"

/* Being called is its whole job: the compiler must assume that the buffer has changed. */
void fortran_F_sync_reg(void *buffer)
{
    (void)buffer;
}

void fortran_Sizeof(const fortran_array *array, MPI_Fint *size, MPI_Fint *ierror)
{
    *size = (MPI_Fint)array->element_size;
    fortran_return(MPI_SUCCESS, ierror);
}

/* For the modules that have one specific procedure for each kind. */
#define DEFINE_SIZEOF(bytes)                                                          \
    void fortran_size_is_##bytes(const void *value, MPI_Fint *size, MPI_Fint *ierror) \
    {                                                                                 \
        (void)value;                                                                  \
        *size = bytes;                                                                \
        fortran_return(MPI_SUCCESS, ierror);                                          \
    }

DEFINE_SIZEOF(1)
DEFINE_SIZEOF(2)
DEFINE_SIZEOF(4)
DEFINE_SIZEOF(8)
DEFINE_SIZEOF(16)
DEFINE_SIZEOF(32)

MPI_Fint fortran_are_equal(const MPI_Fint *left, const MPI_Fint *right)
{
    return *left == *right;
}

MPI_Fint fortran_are_unequal(const MPI_Fint *left, const MPI_Fint *right)
{
    return *left != *right;
}
