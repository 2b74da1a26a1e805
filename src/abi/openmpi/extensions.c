/* The functions that Open MPI 3 to 5 has beyond the standard. */
#include "abi/foreign/entry.h"

EXPORT_EXTENSION(supports_cuda, MPIX_Query_cuda_support);
EXPORT_EXTENSION(unsupported, MPIX_Query_rocm_support);

/* Recovery from failed ranks. Its newer functions are left undefined: Open MPI may be built without them, so
 * programs such as mpi4py import them weakly, and do without those that are missing. */
LACKING(MPIX_Comm_failure_ack);
LACKING(MPIX_Comm_failure_get_acked);

LACKING(MPI_Session_set_info);
LACKING(OMPI_Affinity_str);
