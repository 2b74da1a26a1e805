/* The procedures that MPI 3.0 removed, which old programs still call. Their addresses are INTEGERs. */

#include "procedures.h"

static MPI_Aint *widened(fortran_scratch *scratch, int count, const MPI_Fint *values)
{
    MPI_Aint *result = fortran_reserve(scratch, (size_t)dn_max(count, 0) * sizeof *result);

    for (int i = 0; i < count; i++)
        result[i] = values[i];
    return result;
}

/* Only the low half of the address fits, which still gives the right differences within one object. */
void fortran_Address(void *location, MPI_Fint *address, MPI_Fint *ierror)
{
    MPI_Aint wide = 0;

    fortran_Get_address(location, &wide, ierror);
    *address = (MPI_Fint)wide;
}

typedef struct {
    MPI_Aint lower, extent;
} bounds;

static bounds bounds_of(const MPI_Fint *datatype, MPI_Fint *ierror)
{
    bounds result = {0, 0};

    fortran_Type_get_extent(datatype, &result.lower, &result.extent, ierror);
    return result;
}

void fortran_Type_extent(const MPI_Fint *datatype, MPI_Fint *extent, MPI_Fint *ierror)
{
    *extent = (MPI_Fint)bounds_of(datatype, ierror).extent;
}

void fortran_Type_lb(const MPI_Fint *datatype, MPI_Fint *displacement, MPI_Fint *ierror)
{
    *displacement = (MPI_Fint)bounds_of(datatype, ierror).lower;
}

void fortran_Type_ub(const MPI_Fint *datatype, MPI_Fint *displacement, MPI_Fint *ierror)
{
    bounds found = bounds_of(datatype, ierror);

    *displacement = (MPI_Fint)(found.lower + found.extent);
}

void fortran_Type_hvector(const MPI_Fint *count, const MPI_Fint *blocklength, const MPI_Fint *stride,
                          const MPI_Fint *oldtype, MPI_Fint *newtype, MPI_Fint *ierror)
{
    fortran_Type_create_hvector(count, blocklength, &(MPI_Aint){*stride}, oldtype, newtype, ierror);
}

void fortran_Type_hindexed(const MPI_Fint *count, const MPI_Fint *blocklengths, const MPI_Fint *displacements,
                           const MPI_Fint *oldtype, MPI_Fint *newtype, MPI_Fint *ierror)
{
    FORTRAN_SCRATCH(scratch);

    fortran_Type_create_hindexed(count, blocklengths, widened(&scratch, *count, displacements), oldtype,
                                 newtype, ierror);
}

void fortran_Type_struct(const MPI_Fint *count, const MPI_Fint *blocklengths, const MPI_Fint *displacements,
                         const MPI_Fint *types, MPI_Fint *newtype, MPI_Fint *ierror)
{
    FORTRAN_SCRATCH(scratch);

    fortran_Type_create_struct(count, blocklengths, widened(&scratch, *count, displacements), types, newtype,
                               ierror);
}
