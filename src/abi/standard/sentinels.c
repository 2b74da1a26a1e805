/* Where Fortran keeps its ignored statuses. They stay null in a program that loads no Fortran library. */

#include <mpi.h>

MPI_Fint *MPI_F_STATUS_IGNORE, *MPI_F_STATUSES_IGNORE;
MPI_F08_status *MPI_F08_STATUS_IGNORE, *MPI_F08_STATUSES_IGNORE;
