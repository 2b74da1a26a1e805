/* The functions that MPICH 3.1 to 5.0 and Intel MPI have beyond the standard. cxx.c has some more. */
#include "abi/foreign/entry.h"

static int query_gpu(int vendor, int *is_supported)
{
    enum { CUDA = 0 };
    *is_supported = vendor == CUDA && supports_cuda();
    return MPI_SUCCESS;
}

EXPORT_EXTENSION(query_gpu, MPIX_GPU_query_support);
EXPORT_EXTENSION(supports_cuda, MPIX_Query_cuda_support);
EXPORT_EXTENSION(unsupported, MPIX_Query_hip_support);
EXPORT_EXTENSION(unsupported, MPIX_Query_ze_support);

/* Recovery from failed ranks */
LACKING(MPIX_Comm_agree);
LACKING(MPIX_Comm_failure_ack);
LACKING(MPIX_Comm_failure_get_acked);
LACKING(MPIX_Comm_get_failed);
LACKING(MPIX_Comm_revoke);
LACKING(MPIX_Comm_shrink);

/* Progress and requests */
LACKING(MPIX_Async_get_state);
LACKING(MPIX_Async_spawn);
LACKING(MPIX_Async_start);
LACKING(MPIX_Grequest_class_allocate);
LACKING(MPIX_Grequest_class_create);
LACKING(MPIX_Grequest_start);
LACKING(MPIX_Request_is_complete);
LACKING(MPIX_Start_progress_thread);
LACKING(MPIX_Stop_progress_thread);

/* Streams */
LACKING(MPIX_Allreduce_enqueue);
LACKING(MPIX_Allreduce_enqueue_c);
LACKING(MPIX_Comm_get_stream);
LACKING(MPIX_Info_set_hex);
LACKING(MPIX_Irecv_enqueue);
LACKING(MPIX_Irecv_enqueue_c);
LACKING(MPIX_Isend_enqueue);
LACKING(MPIX_Isend_enqueue_c);
LACKING(MPIX_Recv_enqueue);
LACKING(MPIX_Recv_enqueue_c);
LACKING(MPIX_Send_enqueue);
LACKING(MPIX_Send_enqueue_c);
LACKING(MPIX_Stream_comm_create);
LACKING(MPIX_Stream_comm_create_multiplex);
LACKING(MPIX_Stream_create);
LACKING(MPIX_Stream_free);
LACKING(MPIX_Stream_irecv);
LACKING(MPIX_Stream_irecv_c);
LACKING(MPIX_Stream_isend);
LACKING(MPIX_Stream_isend_c);
LACKING(MPIX_Stream_progress);
LACKING(MPIX_Stream_recv);
LACKING(MPIX_Stream_recv_c);
LACKING(MPIX_Stream_send);
LACKING(MPIX_Stream_send_c);
LACKING(MPIX_Wait_enqueue);
LACKING(MPIX_Waitall_enqueue);

/* Threads as ranks */
LACKING(MPIX_Comm_test_threadcomm);
LACKING(MPIX_Threadcomm_finish);
LACKING(MPIX_Threadcomm_free);
LACKING(MPIX_Threadcomm_init);
LACKING(MPIX_Threadcomm_start);

/* The pieces of a datatype */
LACKING(MPIX_Type_iov);
LACKING(MPIX_Type_iov_len);

/* Intel's one-sided notifications */
LACKING(MPIX_Get_notify);
LACKING(MPIX_Get_notify_c);
LACKING(MPIX_Put_notify);
LACKING(MPIX_Put_notify_c);
LACKING(MPIX_Win_create_notify);
LACKING(MPIX_Win_free_notify);
LACKING(MPIX_Win_get_notify);
LACKING(MPIX_Win_get_notify_request);
LACKING(MPIX_Win_set_notify);
