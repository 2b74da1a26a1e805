/* mpi-ext.h of Dunlin: where programs written for Open MPI look for extensions. mpi.h has the datatypes. */
#ifndef DUNLIN_MPI_EXT_H
#define DUNLIN_MPI_EXT_H

#include <mpi.h>

#define OMPI_HAVE_MPI_EXT_SHORTFLOAT 1

/* The library is built to take NVIDIA's device memory. Whether this machine has a driver, the query says. */
#define OMPI_HAVE_MPI_EXT_CUDA 1
#define MPIX_CUDA_AWARE_SUPPORT 1
#define OMPI_HAVE_MPI_EXT_ROCM 1
#define MPIX_ROCM_AWARE_SUPPORT 0

#ifdef __cplusplus
extern "C" {
#endif

int MPIX_Query_cuda_support(void);
int MPIX_Query_rocm_support(void);

#ifdef __cplusplus
}
#endif

#endif
