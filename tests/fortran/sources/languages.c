/* The C half of languages.f90. */

#include <mpi.h>
#include <stddef.h>

MPI_Fint make_key_in_c_(const MPI_Fint *comm)
{
    int key = MPI_KEYVAL_INVALID;

    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    MPI_Comm_set_attr(MPI_Comm_f2c(*comm), key, (void *)17);
    return key;
}

static void *attribute(MPI_Fint comm, int key)
{
    void *value = NULL;
    int found = 0;

    MPI_Comm_get_attr(MPI_Comm_f2c(comm), key, &value, &found);
    return value;
}

MPI_Fint read_narrow_in_c_(const MPI_Fint *comm, const MPI_Fint *key)
{
    return *(int *)attribute(*comm, *key);
}

MPI_Aint read_wide_in_c_(const MPI_Fint *comm, const MPI_Fint *key)
{
    return *(MPI_Aint *)attribute(*comm, *key);
}

MPI_Fint tag_in_c_(const MPI_Fint *status)
{
    MPI_Status converted;

    if (status == MPI_F_STATUS_IGNORE)
        return -1;
    MPI_Status_f2c(status, &converted);
    return converted.MPI_TAG;
}
