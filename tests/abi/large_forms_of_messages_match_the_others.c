/* ranks: 1 3 */
/* Each _c form of a point-to-point call passes a message round the ring. */
#include "check.h"

#define WORLD MPI_COMM_WORLD
#define SENT sent, COUNT, MPI_INT, next, TAG
#define RECEIVED received, COUNT, MPI_INT, previous, TAG

enum { COUNT = 6, TAG = 3, ROOM = 4096 };

static int rank, next, previous, sent[COUNT], received[COUNT];
static char room[ROOM];

static void check_arrival(void)
{
    for (int i = 0; i < COUNT; i++)
        CHECK_EQUAL(received[i], previous * 100 + i);
    memset(received, -1, sizeof received);
}

/* The barrier lets ready sends find their receives. */
static MPI_Request post_receive(void)
{
    MPI_Request request;

    MPI_Irecv_c(RECEIVED, WORLD, &request);
    MPI_Barrier(WORLD);
    return request;
}

static void every_mode(void)
{
    __typeof__(MPI_Send_c) *blocking[] = {MPI_Send_c, MPI_Bsend_c, MPI_Ssend_c, MPI_Rsend_c};
    __typeof__(MPI_Isend_c) *nonblocking[] = {MPI_Isend_c, MPI_Ibsend_c, MPI_Issend_c, MPI_Irsend_c};
    __typeof__(MPI_Isend_c) *persistent[] = {MPI_Send_init_c, MPI_Bsend_init_c, MPI_Ssend_init_c,
                                             MPI_Rsend_init_c};
    MPI_Request requests[2];

    for (int mode = 0; mode < 4; mode++) {
        requests[0] = post_receive();
        blocking[mode](SENT, WORLD);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
        check_arrival();

        requests[0] = post_receive();
        nonblocking[mode](SENT, WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        check_arrival();

        MPI_Recv_init_c(RECEIVED, WORLD, &requests[0]);
        persistent[mode](SENT, WORLD, &requests[1]);
        MPI_Start(&requests[0]);
        MPI_Barrier(WORLD);
        MPI_Start(&requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        check_arrival();
        MPI_Request_free(&requests[0]);
        MPI_Request_free(&requests[1]);
    }
}

static void exchanges(void)
{
    MPI_Request request;

    MPI_Sendrecv_c(SENT, RECEIVED, WORLD, MPI_STATUS_IGNORE);
    check_arrival();
    MPI_Isendrecv_c(SENT, RECEIVED, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_arrival();

    memcpy(received, sent, sizeof sent);
    MPI_Sendrecv_replace_c(received, COUNT, MPI_INT, next, TAG, previous, TAG, WORLD, MPI_STATUS_IGNORE);
    check_arrival();
    memcpy(received, sent, sizeof sent);
    MPI_Isendrecv_replace_c(received, COUNT, MPI_INT, next, TAG, previous, TAG, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_arrival();
}

static void receives(void)
{
    MPI_Message message;
    MPI_Request request;

    for (int i = 0; i < 3; i++)
        MPI_Bsend_c(SENT, WORLD);
    MPI_Recv_c(RECEIVED, WORLD, MPI_STATUS_IGNORE);
    check_arrival();
    MPI_Mprobe(previous, TAG, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv_c(received, COUNT, MPI_INT, &message, MPI_STATUS_IGNORE);
    check_arrival();
    MPI_Mprobe(previous, TAG, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Imrecv_c(received, COUNT, MPI_INT, &message, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_arrival();
}

static void partitions(void)
{
    MPI_Request requests[2];

    MPI_Precv_init_c(received, 1, COUNT, MPI_INT, previous, TAG, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Psend_init_c(sent, 2, COUNT / 2, MPI_INT, next, TAG, WORLD, MPI_INFO_NULL, &requests[1]);
    MPI_Startall(2, requests);
    MPI_Pready_range(0, 1, requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    check_arrival();
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void check_detached(void **address, MPI_Count *size)
{
    CHECK_EQUAL(*address, room);
    CHECK_EQUAL(*size, ROOM);
    *address = NULL;
    *size = 0;
}

int main(void)
{
    MPI_Session session;
    MPI_Count room_size;
    void *address;
    int size;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    for (int i = 0; i < COUNT; i++)
        sent[i] = rank * 100 + i;

    MPI_Buffer_attach_c(room, ROOM);
    every_mode();
    MPI_Buffer_detach_c(&address, &room_size);
    check_detached(&address, &room_size);

    MPI_Comm_attach_buffer_c(WORLD, room, ROOM);
    receives();
    MPI_Comm_detach_buffer_c(WORLD, &address, &room_size);
    check_detached(&address, &room_size);

    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Session_attach_buffer_c(session, room, ROOM);
    MPI_Session_detach_buffer_c(session, &address, &room_size);
    check_detached(&address, &room_size);
    MPI_Session_finalize(&session);

    exchanges();
    partitions();
    MPI_Finalize();
}
