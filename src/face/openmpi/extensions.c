/* The functions that Open MPI 3 to 5 has beyond the standard. */
#include "face/foreign/face.h"

EXPORT_EXTENSION(unsupported, MPIX_Query_cuda_support);
EXPORT_EXTENSION(unsupported, MPIX_Query_rocm_support);

/* Recovery from failed ranks */
LACKING(MPIX_Comm_ack_failed);
LACKING(MPIX_Comm_agree);
LACKING(MPIX_Comm_failure_ack);
LACKING(MPIX_Comm_failure_get_acked);
LACKING(MPIX_Comm_get_failed);
LACKING(MPIX_Comm_iagree);
LACKING(MPIX_Comm_is_revoked);
LACKING(MPIX_Comm_revoke);
LACKING(MPIX_Comm_shrink);

LACKING(MPI_Session_set_info);
LACKING(OMPI_Affinity_str);
