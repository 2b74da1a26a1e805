/* The common blocks of Open MPI, which its three Fortran interfaces share. */

#include <mpi.h>

#include "calls/dialect.h"

FORTRAN_COMMON MPI_Fint mpi_fortran_bottom_, mpi_fortran_in_place_, mpi_fortran_errcodes_ignore_,
    mpi_fortran_unweighted_, mpi_fortran_weights_empty_;
FORTRAN_COMMON MPI_Status mpi_fortran_status_ignore_, mpi_fortran_statuses_ignore_;
FORTRAN_COMMON char mpi_fortran_argv_null_, mpi_fortran_argvs_null_;

const fortran_dialect fortran_this_dialect = {
    .sentinels[0] =
        {
            [FORTRAN_BOTTOM] = &mpi_fortran_bottom_,
            [FORTRAN_IN_PLACE] = &mpi_fortran_in_place_,
            [FORTRAN_STATUS_IGNORE] = &mpi_fortran_status_ignore_,
            [FORTRAN_STATUSES_IGNORE] = &mpi_fortran_statuses_ignore_,
            [FORTRAN_ERRCODES_IGNORE] = &mpi_fortran_errcodes_ignore_,
            [FORTRAN_UNWEIGHTED] = &mpi_fortran_unweighted_,
            [FORTRAN_WEIGHTS_EMPTY] = &mpi_fortran_weights_empty_,
            [FORTRAN_ARGV_NULL] = &mpi_fortran_argv_null_,
            [FORTRAN_ARGVS_NULL] = &mpi_fortran_argvs_null_,
        },
    .waitall_fills_statuses = true,
};
