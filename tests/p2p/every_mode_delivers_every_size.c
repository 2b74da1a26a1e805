/* ranks: 1 2 3 */
#include "pattern.h"

typedef int blocking_send(const void *, int, MPI_Datatype, int, int, MPI_Comm);
typedef int request_send(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);

static blocking_send *const blocking[] = {MPI_Send, MPI_Ssend, MPI_Rsend, MPI_Bsend};
static request_send *const nonblocking[] = {MPI_Isend, MPI_Issend, MPI_Irsend, MPI_Ibsend};
static request_send *const persistent[] = {MPI_Send_init, MPI_Ssend_init, MPI_Rsend_init, MPI_Bsend_init};

static void send_round_the_ring(int form, int mode, int bytes)
{
    unsigned char *out = new_pattern(bytes, rank + bytes), *in = new_pattern(bytes, -1);
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Status statuses[2];
    MPI_Recv_init(in, bytes + 1, MPI_BYTE, previous, mode, WORLD, &requests[0]);
    MPI_Start(&requests[0]);
    MPI_Barrier(WORLD);
    if (form == 0)
        blocking[mode](out, bytes, MPI_BYTE, next, mode, WORLD);
    else
        (form == 1 ? nonblocking : persistent)[mode](out, bytes, MPI_BYTE, next, mode, WORLD, &requests[1]);
    if (form == 2)
        MPI_Startall(1, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    check_status(&statuses[0], previous, mode, bytes);
    check_pattern(in, 0, bytes, previous + bytes);
    check_pattern(in, bytes, bytes + 1, -1);
    MPI_Request_free(&requests[0]);
    if (form == 2)
        MPI_Request_free(&requests[1]);
    CHECK_EQUAL(requests[1], MPI_REQUEST_NULL);
    free(out);
    free(in);
}

static void replace(int bytes)
{
    MPI_Status status;
    MPI_Request request;
    unsigned char *data = new_pattern(bytes, rank), *copy = new_pattern(bytes, -1);
    MPI_Sendrecv_replace(data, bytes, MPI_BYTE, next, 1, previous, 1, WORLD, &status);
    check_status(&status, previous, 1, bytes);
    check_pattern(data, 0, bytes, previous);
    MPI_Isendrecv_replace(data, bytes, MPI_BYTE, previous, 2, next, 2, WORLD, &request);
    MPI_Wait(&request, &status);
    check_status(&status, next, 2, bytes);
    check_pattern(data, 0, bytes, rank);
    MPI_Isendrecv(data, bytes, MPI_BYTE, next, 3, copy, bytes, MPI_BYTE, previous, 3, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_pattern(copy, 0, bytes, previous);
    free(data);
    free(copy);
}

static void talk_to_nobody(void)
{
    int value = 7;
    MPI_Status status;
    MPI_Request request;
    MPI_Sendrecv(&value, 1, MPI_INT, MPI_PROC_NULL, 0, &value, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &status);
    check_status(&status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
    MPI_Irecv(&value, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &request);
    MPI_Wait(&request, &status);
    check_status(&status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
    for (int mode = 0; mode < 4; mode++) {
        blocking[mode](&value, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
        nonblocking[mode](&value, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    CHECK_EQUAL(value, 7);
}

int main(void)
{
    start();
    talk_to_nobody();
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    for (int bytes = 0; bytes < 130; bytes++)
        send_round_the_ring(bytes % 3, 0, bytes);
    for (int power = 1; power <= 1 << 20; power *= 2) {
        for (int way = 0; way < 12; way += power < 1 << 18 ? 1 : 5)
            send_round_the_ring(way / 4, way % 4, power - 1 + way % 3);
        replace(power);
    }
    return MPI_Finalize();
}
