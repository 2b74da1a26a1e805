/* ranks: 1 2 */
#include "pattern.h"

static void truncate_message(int bytes, int room)
{
    unsigned char *out = new_pattern(bytes, 1), *in = new_pattern(bytes, 2);
    MPI_Status status;
    CHECK_ERROR(MPI_Sendrecv(out, bytes, MPI_BYTE, next, 5, in, room, MPI_BYTE, previous, 5, WORLD, &status),
                MPI_ERR_TRUNCATE);
    check_status(&status, previous, 5, room);
    check_pattern(in, 0, room, 1);
    check_pattern(in, room, bytes, 2);
    free(out);
    free(in);
}

/* The error goes to the handler of the request's communicator, even after that has been freed. */
static void fail_one_of_several(void)
{
    int out[2] = {1, 2}, in[3];
    MPI_Comm comm;
    MPI_Request requests[3];
    MPI_Status statuses[3] = {{.MPI_ERROR = -1}, {.MPI_ERROR = -1}, {.MPI_ERROR = -1}};
    MPI_Comm_dup(WORLD, &comm);
    for (int i = 0; i < 3; i++) {
        MPI_Irecv(&in[i], 1, MPI_INT, previous, i, comm, &requests[i]);
        MPI_Send(out, i == 1 ? 2 : 1, MPI_INT, next, i, comm);
    }
    MPI_Comm_free(&comm);
    CHECK_ERROR(MPI_Waitall(3, requests, statuses), MPI_ERR_IN_STATUS);
    for (int i = 0; i < 3; i++)
        CHECK_ERROR(statuses[i].MPI_ERROR, i == 1 ? MPI_ERR_TRUNCATE : MPI_SUCCESS);

    char text[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(MPI_ERR_IN_STATUS, text, &length);
    CHECK(strstr(text, "sent 8 bytes with tag 1, but the receive has room for 4") != NULL);
}

int main(void)
{
    start();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    for (int bytes = 2; bytes <= 1 << 21; bytes *= 4) {
        truncate_message(bytes, bytes - 1);
        truncate_message(bytes, 0);
    }
    fail_one_of_several();
    return MPI_Finalize();
}
