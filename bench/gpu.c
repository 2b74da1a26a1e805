/* The cost of calls on buffers in a GPU's memory: compile it with any MPI's mpicc, and run it on 2 or more
 * ranks.
 *
 *     gpu [CASE...]
 *
 * For each size it prints the median of several rounds in microseconds: of the call on device buffers, of the
 * same call with the data staged by hand through pinned memory, and of one copy of that size on the device.
 */
#include <dlfcn.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "median.h"

enum { LARGEST = 64 << 20, ROUNDS = 5, WINDOW = 16 };

static int rank, ranks;

/* ---- The driver ---- */

static void *driver;

static void require(const char *function, int result)
{
    if (result != 0) {
        fprintf(stderr, "%s gave %d\n", function, result);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

#define FUNCTION(name, ...) ((int (*)(__VA_ARGS__))dlsym(driver, name))

static int (*queue_copy)(void *to, const void *from, size_t bytes, void *stream),
    (*synchronize)(void *stream);

static void copy(void *to, const void *from, size_t bytes)
{
    require("cuMemcpyAsync", queue_copy(to, from, bytes, NULL));
    require("cuStreamSynchronize", synchronize(NULL));
}

static void start_driver(void)
{
    int devices;
    void *context;
    require("dlopen", !(driver = dlopen("libcuda.so.1", RTLD_NOW)));
    require("cuInit", FUNCTION("cuInit", unsigned)(0));
    require("cuDeviceGetCount", FUNCTION("cuDeviceGetCount", int *)(&devices));
    require("cuDevicePrimaryCtxRetain",
            FUNCTION("cuDevicePrimaryCtxRetain", void **, int)(&context, rank % devices));
    require("cuCtxSetCurrent", FUNCTION("cuCtxSetCurrent", void *)(context));
    queue_copy = FUNCTION("cuMemcpyAsync", void *, const void *, size_t, void *);
    synchronize = FUNCTION("cuStreamSynchronize", void *);
}

/* ---- The cases ---- */

typedef struct {
    char *out, *in;
} buffers;

static buffers device, pinned;
static bool by_hand;

static char *outgoing(size_t bytes)
{
    if (by_hand)
        copy(pinned.out, device.out, bytes);
    return by_hand ? pinned.out : device.out;
}

static char *incoming(void)
{
    return by_hand ? pinned.in : device.in;
}

static void arrived(size_t bytes)
{
    if (by_hand)
        copy(device.in, pinned.in, bytes);
}

static void pass(int from, int to, int bytes)
{
    if (rank == from)
        MPI_Send(outgoing(bytes), bytes, MPI_BYTE, to, 0, MPI_COMM_WORLD);
    if (rank == to) {
        MPI_Recv(incoming(), bytes, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        arrived(bytes);
    }
}

static void one_way(int bytes)
{
    pass(0, 1, bytes);
}

static void ping_pong(int bytes)
{
    pass(0, 1, bytes);
    pass(1, 0, bytes);
}

/* As the usual benchmarks of bandwidth do, it receives all of a window into one buffer. */
static void stream(int bytes)
{
    MPI_Request requests[WINDOW];
    for (int i = 0; i < WINDOW && rank < 2; i++)
        if (by_hand)
            pass(0, 1, bytes);
        else if (rank == 0)
            MPI_Isend(device.out, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &requests[i]);
        else
            MPI_Irecv(device.in, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &requests[i]);
    for (int i = 0; i < WINDOW && rank < 2 && !by_hand; i++)
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
}

/* Every other double. By hand, the gaps cross the bus too. */
static void strided(int bytes)
{
    static MPI_Datatype type;
    static int type_bytes;
    if (bytes != type_bytes) {
        MPI_Type_vector((bytes + 8) / 16, 1, 2, MPI_DOUBLE, &type);
        MPI_Type_commit(&type);
        type_bytes = bytes;
    }
    if (rank == 0)
        MPI_Send(outgoing(bytes), 1, type, 1, 0, MPI_COMM_WORLD);
    if (rank == 1) {
        MPI_Recv(incoming(), 1, type, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        arrived(bytes);
    }
}

static void allreduce(int bytes)
{
    MPI_Allreduce(outgoing(bytes), incoming(), bytes / 4, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    arrived(bytes);
}

static void bcast(int bytes)
{
    MPI_Bcast(rank == 0 ? outgoing(bytes) : incoming(), bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
    if (rank != 0)
        arrived(bytes);
}

static void allgather(int bytes)
{
    MPI_Allgather(outgoing(bytes / ranks), bytes / ranks, MPI_BYTE, incoming(), bytes / ranks, MPI_BYTE,
                  MPI_COMM_WORLD);
    arrived(bytes);
}

static void alltoall(int bytes)
{
    MPI_Alltoall(outgoing(bytes), bytes / ranks, MPI_BYTE, incoming(), bytes / ranks, MPI_BYTE,
                 MPI_COMM_WORLD);
    arrived(bytes);
}

static void own_copy(int bytes)
{
    if (rank == 1)
        copy(device.in, device.out, bytes);
}

static void own_copies(int bytes)
{
    for (int i = 1; i < WINDOW && rank == 1; i++)
        require("cuMemcpyAsync", queue_copy(device.in, device.out, bytes, NULL));
    own_copy(bytes);
}

/* ---- Timing ---- */

static double slowest_time(void (*step)(int), int bytes, int repeats)
{
    MPI_Barrier(MPI_COMM_WORLD);
    double time = -MPI_Wtime();
    for (int i = 0; i < repeats; i++)
        step(bytes);
    time += MPI_Wtime();
    MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return time / repeats;
}

static double microseconds(void (*step)(int), int bytes, bool is_by_hand)
{
    double times[ROUNDS];
    by_hand = is_by_hand;
    step(bytes);
    int repeats = 1 + (int)(0.004 / slowest_time(step, bytes, 1));
    for (int round = 0; round < ROUNDS; round++)
        times[round] = slowest_time(step, bytes, repeats);
    return 1e6 * median(times, ROUNDS);
}

static bool is_wanted(const char *name, char **names)
{
    bool is_named = !*names;
    for (; *names; names++)
        is_named |= strcmp(*names, name) == 0;
    return is_named;
}

static void allocate(char **on_device, char **on_host)
{
    require("cuMemAlloc", FUNCTION("cuMemAlloc_v2", char **, size_t)(on_device, LARGEST));
    require("cuMemHostAlloc", FUNCTION("cuMemHostAlloc", char **, size_t, unsigned)(on_host, LARGEST, 0));
    for (size_t i = 0; i < LARGEST / sizeof(float); i++)
        ((float *)*on_host)[i] = (float)rand();
    copy(*on_device, *on_host, LARGEST);
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*step)(int);
        int messages;
    } cases[] = {{"one_way", one_way, 1},     {"ping_pong", ping_pong, 2}, {"stream", stream, WINDOW},
                 {"strided", strided, 1},     {"allreduce", allreduce, 1}, {"bcast", bcast, 1},
                 {"allgather", allgather, 1}, {"alltoall", alltoall, 1}};
    static const int sizes[] = {64, 32 << 10, 256 << 10, 1 << 20, 4 << 20, LARGEST};
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    start_driver();
    allocate(&device.out, &pinned.out);
    allocate(&device.in, &pinned.in);

    if (rank == 0)
        printf("%-10s %9s %10s %10s %10s\n", "", "bytes", "device", "by hand", "one copy");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        for (size_t j = 0; j < sizeof sizes / sizeof *sizes && is_wanted(cases[i].name, arguments + 1); j++) {
            double direct = microseconds(cases[i].step, sizes[j], false) / cases[i].messages;
            double staged = microseconds(cases[i].step, sizes[j], true) / cases[i].messages;
            double own = cases[i].step == stream ? microseconds(own_copies, sizes[j], false) / WINDOW
                                                 : microseconds(own_copy, sizes[j], false);
            if (rank == 0)
                printf("%-10s %9d %10.1f %10.1f %10.1f\n", cases[i].name, sizes[j], direct, staged, own);
        }
    MPI_Finalize();
}
