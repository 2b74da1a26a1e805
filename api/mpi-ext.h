/* mpi-ext.h of Dunlin: where programs written for Open MPI look for extensions. mpi.h declares them. */
#ifndef DUNLIN_MPI_EXT_H
#define DUNLIN_MPI_EXT_H

#include <mpi.h>

#define OMPI_HAVE_MPI_EXT_SHORTFLOAT 1

#endif
