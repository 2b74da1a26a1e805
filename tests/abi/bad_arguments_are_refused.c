/* ranks: 1 3 */
/* Each kind of bad argument gives its class, and a message that names the argument and its value. */
#include "check.h"

#define WORLD MPI_COMM_WORLD

#define REFUSED(call, class, words)            \
    do {                                       \
        CHECK_ERROR(call, class);              \
        check_message(__LINE__, class, words); \
    } while (0)

static int rank, size, data[8], other[8];

static void check_message(int line, int class, const char *words)
{
    char text[MPI_MAX_ERROR_STRING];
    int length;

    MPI_Error_string(class, text, &length);
    if (!strstr(text, words))
        check_fail(__FILE__, line, "\"%s\" does not say \"%s\"", text, words);
}

static void numbers_out_of_range(void)
{
    int flag;

    REFUSED(MPI_Send(data, -7, MPI_INT, 0, 0, WORLD), MPI_ERR_COUNT, "count is -7");
    REFUSED(MPI_Send_c(data, INT64_MAX / 2, MPI_INT, 0, 0, WORLD), MPI_ERR_COUNT, "2^63");
    REFUSED(MPI_Send(data, 1, MPI_INT, 77, 0, WORLD), MPI_ERR_RANK, "dest is 77");
    REFUSED(MPI_Send(data, 1, MPI_INT, size, 0, WORLD), MPI_ERR_RANK, "dest");
    REFUSED(MPI_Send(data, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD), MPI_ERR_RANK, "dest is -1");
    REFUSED(MPI_Send(data, 1, MPI_INT, 0, MPI_ANY_TAG, WORLD), MPI_ERR_TAG, "tag is -2");
    REFUSED(MPI_Iprobe(MPI_ROOT, 0, WORLD, &flag, MPI_STATUS_IGNORE), MPI_ERR_RANK, "source is -4");
    REFUSED(MPI_Iprobe(0, -9, WORLD, &flag, MPI_STATUS_IGNORE), MPI_ERR_TAG, "tag is -9");
    REFUSED(MPI_Bcast(data, 1, MPI_INT, size, WORLD), MPI_ERR_ROOT, "root");
    REFUSED(MPI_Bcast(data, 1, MPI_INT, MPI_ROOT, WORLD), MPI_ERR_ROOT, "root is -4");
    REFUSED(MPI_Waitall(-1, NULL, MPI_STATUSES_IGNORE), MPI_ERR_COUNT, "count is -1");

    int counts[3] = {-5, 0, 0}, starts[3] = {0};
    REFUSED(MPI_Allgatherv(data, 0, MPI_INT, other, counts, starts, MPI_INT, WORLD), MPI_ERR_COUNT,
            "recvcounts[0] is -5");
}

static void null_pointers(void)
{
    MPI_Datatype type;
    int ones[3] = {1, 1, 1}, starts[3] = {0, 1, 2};

    REFUSED(MPI_Comm_rank(WORLD, NULL), MPI_ERR_ARG, "rank is a null pointer");
    REFUSED(MPI_Comm_dup(WORLD, NULL), MPI_ERR_ARG, "newcomm");
    REFUSED(MPI_Comm_free(NULL), MPI_ERR_ARG, "comm");
    REFUSED(MPI_Comm_set_name(WORLD, NULL), MPI_ERR_ARG, "comm_name");
    REFUSED(MPI_Irecv(data, 1, MPI_INT, 0, 0, WORLD, NULL), MPI_ERR_ARG, "request");
    REFUSED(MPI_Wait(NULL, MPI_STATUS_IGNORE), MPI_ERR_REQUEST, "request");
    REFUSED(MPI_Get_count(NULL, MPI_INT, data), MPI_ERR_ARG, "status");
    REFUSED(MPI_Type_size(MPI_INT, NULL), MPI_ERR_ARG, "size");
    REFUSED(MPI_Type_indexed(2, NULL, starts, MPI_INT, &type), MPI_ERR_ARG, "array_of_blocklengths");
    REFUSED(MPI_Op_create(NULL, 1, &(MPI_Op){0}), MPI_ERR_ARG, "user_fn");
    REFUSED(MPI_Send(NULL, 1, MPI_INT, 0, 0, WORLD), MPI_ERR_BUFFER, "buf is a null pointer");
    REFUSED(MPI_Allgatherv(data, 1, MPI_INT, NULL, ones, starts, MPI_INT, WORLD), MPI_ERR_BUFFER, "recvbuf");
    REFUSED(MPI_Send(MPI_IN_PLACE, 1, MPI_INT, 0, 0, WORLD), MPI_ERR_BUFFER, "MPI_IN_PLACE");
    REFUSED(MPI_Allreduce(data, MPI_IN_PLACE, 1, MPI_INT, MPI_SUM, WORLD), MPI_ERR_BUFFER, "recvbuf");
    if (rank != 0)
        REFUSED(MPI_Gather(MPI_IN_PLACE, 1, MPI_INT, data, 1, MPI_INT, 0, WORLD), MPI_ERR_BUFFER, "root");

    CHECK_EQUAL(MPI_Send(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, WORLD), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Bcast(NULL, 0, MPI_DATATYPE_NULL, 0, WORLD), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Waitall(0, NULL, MPI_STATUSES_IGNORE), MPI_SUCCESS);
}

static void null_and_foreign_handles(void)
{
    int number;

    REFUSED(MPI_Barrier(MPI_COMM_NULL), MPI_ERR_COMM, "comm is MPI_COMM_NULL");
    REFUSED(MPI_Barrier((MPI_Comm)0), MPI_ERR_COMM, "0x0");
    REFUSED(MPI_Barrier((MPI_Comm)MPI_INT), MPI_ERR_COMM, "0x209");
    REFUSED(MPI_Barrier((MPI_Comm)data), MPI_ERR_COMM, "no communicator");
    REFUSED(MPI_Type_size(MPI_DATATYPE_NULL, &number), MPI_ERR_TYPE, "MPI_DATATYPE_NULL");
    REFUSED(MPI_Type_size((MPI_Datatype)WORLD, &number), MPI_ERR_TYPE, "no datatype");
    REFUSED(MPI_Group_size(MPI_GROUP_NULL, &number), MPI_ERR_GROUP, "MPI_GROUP_NULL");
    REFUSED(MPI_Allreduce(data, other, 1, MPI_INT, MPI_OP_NULL, WORLD), MPI_ERR_OP, "MPI_OP_NULL");
    REFUSED(MPI_Info_get_nkeys(MPI_INFO_NULL, &number), MPI_ERR_INFO, "MPI_INFO_NULL");
    REFUSED(MPI_Comm_set_errhandler(WORLD, MPI_ERRHANDLER_NULL), MPI_ERR_ERRHANDLER, "errhandler");
    REFUSED(MPI_Start(&(MPI_Request){MPI_REQUEST_NULL}), MPI_ERR_REQUEST, "MPI_REQUEST_NULL");
    REFUSED(MPI_Win_fence(0, MPI_WIN_NULL), MPI_ERR_WIN, "MPI_WIN_NULL");
    REFUSED(MPI_File_sync(MPI_FILE_NULL), MPI_ERR_FILE, "MPI_FILE_NULL");
    REFUSED(MPI_Session_finalize(&(MPI_Session){MPI_SESSION_NULL}), MPI_ERR_SESSION, "MPI_SESSION_NULL");
    REFUSED(MPI_Comm_remote_size(WORLD, &number), MPI_ERR_COMM, "not an intercommunicator");
}

static void stale_handles(void)
{
    MPI_Comm comm, stale_comm;
    MPI_Comm_dup(WORLD, &comm);
    stale_comm = comm;
    MPI_Comm_free(&comm);
    MPI_Comm_dup(WORLD, &comm);
    REFUSED(MPI_Barrier(stale_comm), MPI_ERR_COMM, "freed");
    MPI_Comm_free(&comm);

    MPI_Datatype type, stale_type;
    MPI_Type_contiguous(2, MPI_INT, &type);
    REFUSED(MPI_Send(data, 1, type, 0, 0, WORLD), MPI_ERR_TYPE, "MPI_Type_commit");
    stale_type = type;
    MPI_Type_free(&type);
    REFUSED(MPI_Type_free(&stale_type), MPI_ERR_TYPE, "freed");

    MPI_Request requests[2] = {MPI_REQUEST_NULL}, request;
    MPI_Recv_init(data, 1, MPI_INT, 0, 0, WORLD, &request);
    requests[1] = request;
    MPI_Request_free(&request);
    REFUSED(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE), MPI_ERR_REQUEST, "array_of_requests[1]");
}

static void only_the_root_is_checked_for_its_arguments(void)
{
    bool is_root = rank == 0;

    MPI_Gather(&rank, 1, MPI_INT, is_root ? data : NULL, is_root ? 1 : -1,
               is_root ? MPI_INT : MPI_DATATYPE_NULL, 0, WORLD);
    CHECK(!is_root || data[size - 1] == size - 1);
}

static void buffers_may_not_be_the_same(void)
{
    REFUSED(MPI_Allreduce(data, data, 1, MPI_INT, MPI_SUM, WORLD), MPI_ERR_BUFFER, "MPI_IN_PLACE");
    REFUSED(MPI_Allgather(&data[rank], 1, MPI_INT, data, 1, MPI_INT, WORLD), MPI_ERR_BUFFER, "MPI_IN_PLACE");
    CHECK_EQUAL(MPI_Allreduce(data, data, 0, MPI_INT, MPI_SUM, WORLD), MPI_SUCCESS);
}

static void a_message_may_not_end_inside_an_element(void)
{
    MPI_Datatype every_other;
    MPI_Request request;

    MPI_Type_vector(2, 1, 2, MPI_INT, &every_other);
    MPI_Type_commit(&every_other);
    MPI_Irecv(data, 1, every_other, 0, 0, MPI_COMM_SELF, &request);
    MPI_Send(other, 3, MPI_CHAR, 0, 0, MPI_COMM_SELF);
    REFUSED(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_TYPE, "3 bytes");
    MPI_Type_free(&every_other);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);

    numbers_out_of_range();
    null_pointers();
    null_and_foreign_handles();
    stale_handles();
    only_the_root_is_checked_for_its_arguments();
    buffers_may_not_be_the_same();
    a_message_may_not_end_inside_an_element();
    MPI_Finalize();
}
