/* ranks: 2 1 */
/* machines: 1+1 */
/* A call comes after what the program has put on the legacy default stream, with no synchronisation.
 *
 * That stream is held up for a while, with a fill of both buffers behind. A call that does not wait sends the
 * old bytes, or has its result overwritten. */
#include "gate.h"
#include "ring.h"

#include <pthread.h>

#define WORLD MPI_COMM_WORLD

enum { DELAY = 3000 }; /* microseconds */

static guarded out, in;
static int size, turn;
static pthread_t opener;

static unsigned char value_of(int sender)
{
    return (unsigned char)(2 * turn + sender);
}

static void *open_later(void *nothing)
{
    usleep(DELAY);
    gate_open();
    return nothing;
}

/* `in` is then expected to hold the value of `sender`. */
static void fill_late(int sender)
{
    turn++;
    memset(out.expected, value_of(rank), size);
    memset(in.expected, value_of(sender), size);
    gate_close(CU_STREAM_LEGACY);
    CHECK_EQUAL(pthread_create(&opener, NULL, open_later, NULL), 0);
    CUDA(cuMemsetD8_v2((uintptr_t)out.data, value_of(rank), size));
    CUDA(cuMemsetD8_v2((uintptr_t)in.data, ~value_of(sender), size));
}

static void check(const char *call)
{
    pthread_join(opener, NULL);
    ring_check(&out, &in, call);
}

static void send_messages(void)
{
    MPI_Request requests[2];
    fill_late(previous);
    MPI_Sendrecv(out.data, size, MPI_BYTE, next, 0, in.data, size, MPI_BYTE, previous, 0, WORLD,
                 MPI_STATUS_IGNORE);
    check("MPI_Sendrecv");

    MPI_Recv_init(in.data, size, MPI_BYTE, previous, 0, WORLD, &requests[0]);
    MPI_Send_init(out.data, size, MPI_BYTE, next, 0, WORLD, &requests[1]);
    fill_late(previous);
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    check("MPI_Startall");
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);

    MPI_Precv_init(in.data, 1, size, MPI_BYTE, previous, 0, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Psend_init(out.data, 1, size, MPI_BYTE, next, 0, WORLD, MPI_INFO_NULL, &requests[1]);
    MPI_Start(&requests[1]);
    fill_late(previous);
    MPI_Pready(0, requests[1]);
    MPI_Start(&requests[0]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    check("MPI_Pready");
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void call_collectives(void)
{
    MPI_Request request;
    fill_late(0);
    MPI_Scatterv(out.data, (int[]){size, size}, (int[]){0, 0}, MPI_BYTE, in.data, size, MPI_BYTE, 0, WORLD);
    check("MPI_Scatterv");

    fill_late(ranks - 1);
    MPI_Allreduce(out.data, in.data, size, MPI_UINT8_T, MPI_MAX, WORLD);
    check("MPI_Allreduce");

    MPI_Allreduce_init(out.data, in.data, size, MPI_UINT8_T, MPI_MIN, WORLD, MPI_INFO_NULL, &request);
    fill_late(0);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check("MPI_Start of a collective");
    MPI_Request_free(&request);
}

static void copy_locally(void)
{
    fill_late(rank);
    MPI_Pack(out.data, size, MPI_BYTE, in.data, size, &(int){0}, WORLD);
    check("MPI_Pack");

    fill_late(rank);
    memset(in.expected, 0xff, size);
    MPI_Reduce_local(out.data, in.data, size, MPI_BYTE, MPI_BXOR);
    check("MPI_Reduce_local");
}

/* The origin's buffer is the host's, so only the target's own call can wait for the target's stream. */
static void expose_a_window(void)
{
    MPI_Win win;
    MPI_Group group;
    char *origin = malloc(size);
    MPI_Win_create(in.data, size, 1, MPI_INFO_NULL, WORLD, &win);
    MPI_Win_get_group(win, &group);

    fill_late(previous);
    MPI_Win_fence(0, win);
    MPI_Put(memset(origin, value_of(rank), size), size, MPI_BYTE, next, 0, size, MPI_BYTE, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    check("MPI_Win_fence");

    fill_late(previous);
    MPI_Win_post(group, 0, win);
    MPI_Win_start(group, 0, win);
    MPI_Put(memset(origin, value_of(rank), size), size, MPI_BYTE, next, 0, size, MPI_BYTE, win);
    MPI_Win_complete(win);
    MPI_Win_wait(win);
    check("MPI_Win_post");

    MPI_Group_free(&group);
    MPI_Win_free(&win);
    free(origin);
}

int main(void)
{
    static const int sizes[] = {100, 300001};
    ring_start();
    CHECK(ranks <= 2);
    for (memory_kind kind = 0; kind < DEVICE_KINDS; kind++)
        for (int i = 0; i < COUNT(sizes); i++) {
            size = sizes[i];
            out = guarded_new(kind, size, 0);
            in = guarded_new(kind, size, 0);
            send_messages();
            call_collectives();
            copy_locally();
            expose_a_window();
            guarded_free(&out);
            guarded_free(&in);
        }
    return MPI_Finalize();
}
