/* The functions of mpi-ext.h. */
#include <mpi-ext.h>

#include "memory/device/device.h"

int MPIX_Query_cuda_support(void)
{
    return dn_supports_cuda();
}

int MPIX_Query_rocm_support(void)
{
    return 0;
}
