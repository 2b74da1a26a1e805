/* Device buffers under the tools. With "changed" and a size, rank 0 changes the buffer of a pending send. */
#include "ring.h"

enum { PUT_BYTES = 1000 };

static void change_a_pending_send(int size)
{
    guarded data = guarded_new(PLAIN_MEMORY, size, 0);
    MPI_Request send = MPI_REQUEST_NULL;
    if (rank == 0) {
        MPI_Issend(data.data, size, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &send);
        gpu_write(data.data + size / 2, "", 1);
        gpu_finish_writes(data.data);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1)
        MPI_Recv(data.data, size, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&send, MPI_STATUS_IGNORE);
    guarded_free(&data);
}

/* Each write is still on the default stream when its call comes, which is no mistake. */
static void use_requests_and_a_window(memory_kind kind)
{
    guarded out = guarded_new(kind, PUT_BYTES, 0), in = guarded_new(kind, PUT_BYTES, 0);
    MPI_Request requests[2];
    ring_load(&out, &in, 1);
    MPI_Isend(out.data, PUT_BYTES, MPI_BYTE, next, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(in.data, PUT_BYTES, MPI_BYTE, previous, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    ring_check(&out, &in, "MPI_Irecv");

    MPI_Send_init(out.data, PUT_BYTES, MPI_BYTE, next, 0, MPI_COMM_WORLD, &requests[0]);
    ring_load(&out, &in, 4);
    MPI_Start(&requests[0]);
    MPI_Recv(in.data, PUT_BYTES, MPI_BYTE, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Request_free(&requests[0]);
    ring_check(&out, &in, "MPI_Start");

    guarded_load(&out, 2);
    fill_from_key(in.expected, PUT_BYTES, 2);
    MPI_Iallreduce(out.data, in.data, PUT_BYTES, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD, &requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    ring_check(&out, &in, "MPI_Iallreduce");

    MPI_Win win;
    MPI_Win_create(in.data, PUT_BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    ring_load(&out, &in, 3);
    MPI_Win_fence(0, win);
    MPI_Put(out.data, PUT_BYTES, MPI_BYTE, next, 0, PUT_BYTES, MPI_BYTE, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    ring_check(&out, &in, "MPI_Put");
    MPI_Win_free(&win);
    guarded_free(&out);
    guarded_free(&in);
}

int main(int argc, char **argv)
{
    CUcontext context = ring_start();
    if (argc == 3 && strcmp(argv[1], "changed") == 0)
        change_a_pending_send(atoi(argv[2]));
    for (memory_kind kind = 0; argc == 1 && kind < DEVICE_KINDS; kind++) {
        ring_exercise(context, kind, kind, MPI_COMM_WORLD);
        use_requests_and_a_window(kind);
    }
    return MPI_Finalize();
}
