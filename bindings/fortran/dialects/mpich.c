/* The common blocks of MPICH's and Intel MPI's mpif.h, and the variables of MPICH's mpi_f08. */

#include <mpi.h>

#include "calls/dialect.h"

FORTRAN_COMMON struct {
    MPI_Fint bottom, in_place;
    MPI_Status status_ignore;
} mpipriv1_;

FORTRAN_COMMON struct {
    MPI_Status statuses_ignore;
    MPI_Fint errcodes_ignore;
} mpipriv2_;

FORTRAN_COMMON struct {
    char argvs_null, argv_null;
} mpiprivc_;

FORTRAN_COMMON MPI_Fint mpifcmb5_, mpifcmb9_, mpifcmba_;

#define IN_MODULE(name) __mpi_f08_link_constants_MOD_mpi_##name

MPI_Fint MPIR_F08_MPI_BOTTOM, MPIR_F08_MPI_IN_PLACE;
MPI_Status MPIR_F08_MPI_STATUS_IGNORE_OBJ, MPIR_F08_MPI_STATUSES_IGNORE_OBJ;
MPI_Fint IN_MODULE(buffer_automatic), IN_MODULE(errcodes_ignore), IN_MODULE(unweighted),
    IN_MODULE(weights_empty);
char IN_MODULE(argv_null), IN_MODULE(argvs_null);

const fortran_dialect fortran_this_dialect = {
    .sentinels[0] =
        {
            [FORTRAN_BOTTOM] = &MPIR_F08_MPI_BOTTOM,
            [FORTRAN_IN_PLACE] = &MPIR_F08_MPI_IN_PLACE,
            [FORTRAN_BUFFER_AUTOMATIC] = &IN_MODULE(buffer_automatic),
            [FORTRAN_STATUS_IGNORE] = &MPIR_F08_MPI_STATUS_IGNORE_OBJ,
            [FORTRAN_STATUSES_IGNORE] = &MPIR_F08_MPI_STATUSES_IGNORE_OBJ,
            [FORTRAN_ERRCODES_IGNORE] = &IN_MODULE(errcodes_ignore),
            [FORTRAN_UNWEIGHTED] = &IN_MODULE(unweighted),
            [FORTRAN_WEIGHTS_EMPTY] = &IN_MODULE(weights_empty),
            [FORTRAN_ARGV_NULL] = &IN_MODULE(argv_null),
            [FORTRAN_ARGVS_NULL] = &IN_MODULE(argvs_null),
        },
    .sentinels[1] =
        {
            [FORTRAN_BOTTOM] = &mpipriv1_.bottom,
            [FORTRAN_IN_PLACE] = &mpipriv1_.in_place,
            [FORTRAN_BUFFER_AUTOMATIC] = &mpifcmba_,
            [FORTRAN_STATUS_IGNORE] = &mpipriv1_.status_ignore,
            [FORTRAN_STATUSES_IGNORE] = &mpipriv2_.statuses_ignore,
            [FORTRAN_ERRCODES_IGNORE] = &mpipriv2_.errcodes_ignore,
            [FORTRAN_UNWEIGHTED] = &mpifcmb5_,
            [FORTRAN_WEIGHTS_EMPTY] = &mpifcmb9_,
            [FORTRAN_ARGV_NULL] = &mpiprivc_.argv_null,
            [FORTRAN_ARGVS_NULL] = &mpiprivc_.argvs_null,
        },
    .older_spelling = 1,
    .key_offset = 1,
};

/* Programs and profilers call this to have the addresses above recorded, which loading has done. */
void mpirinitf_(void)
{
}
