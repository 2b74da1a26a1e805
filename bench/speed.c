/* One figure of speed, in plain MPI, so that it can be built for any implementation.
 *
 *     mpiexec -n RANKS speed CASE AMOUNT
 *
 * It prints the microseconds for one operation: the slowest rank's, as the median of several batches. Every
 * case checks what arrives. With no arguments it only starts and stops. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCHES = 7, IN_FLIGHT = 64, THREADS = 2, ROUNDS_IN_A_THREAD = 2000 };
static const double SHORTEST_BATCH = 0.02;

static int rank, size, partner;
static int words;
static long *mine, *theirs;
static long step_number;

static void require(int is_right)
{
    if (!is_right) {
        fprintf(stderr, "rank %d received wrong data\n", rank);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static void fill(long *buffer, long count, long value)
{
    for (long i = 0; i < count; i++)
        buffer[i] = value;
}

static void require_all(const long *buffer, long count, long value)
{
    long difference = 0;
    for (long i = 0; i < count; i++)
        difference |= buffer[i] ^ value;
    require(difference == 0);
}

static void stamp_ends(long *buffer, long value)
{
    buffer[0] = buffer[words - 1] = value;
}

static void require_ends(const long *buffer, long value)
{
    require(buffer[0] == value && buffer[words - 1] == value);
}

/* ---- The cases. Each takes one step, and gives the number of operations in it. ---- */

/* Half a round trip of AMOUNT bytes, all of which the program writes and reads. */
static double latency(void)
{
    for (int turn = 0; turn < 2; turn++) {
        if (rank % 2 == turn) {
            fill(mine, words, step_number);
            MPI_Send(mine, words, MPI_LONG, partner, 0, MPI_COMM_WORLD);
        } else {
            MPI_Recv(theirs, words, MPI_LONG, partner, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            require_all(theirs, words, step_number);
        }
    }
    return 2;
}

static double allreduce(void)
{
    stamp_ends(mine, step_number);
    MPI_Allreduce(mine, theirs, words, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    require_ends(theirs, step_number * size);
    return 1;
}

/* Halos of AMOUNT bytes both ways round a ring, and then a sum. */
static double solver(void)
{
    int neighbors[] = {(rank + 1) % size, (rank + size - 1) % size};
    MPI_Request requests[4];
    stamp_ends(mine, step_number + rank);
    for (long side = 0; side < 2; side++)
        MPI_Irecv(theirs + side * words, words, MPI_LONG, neighbors[side], (int)side, MPI_COMM_WORLD,
                  &requests[side]);
    for (int side = 0; side < 2; side++)
        MPI_Isend(mine, words, MPI_LONG, neighbors[!side], side, MPI_COMM_WORLD, &requests[2 + side]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    for (long side = 0; side < 2; side++)
        require_ends(theirs + side * words, step_number + neighbors[side]);
    long sum;
    MPI_Allreduce(&step_number, &sum, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    require(sum == step_number * size);
    return 1;
}

static void *swap_messages(void *communicator)
{
    MPI_Comm comm = *(MPI_Comm *)communicator;
    MPI_Request requests[2 * IN_FLIGHT];
    long arrived[IN_FLIGHT];
    for (long round = 0; round < ROUNDS_IN_A_THREAD; round++) {
        for (int i = 0; i < IN_FLIGHT; i++)
            MPI_Irecv(&arrived[i], 1, MPI_LONG, partner, 0, comm, &requests[i]);
        for (int i = 0; i < IN_FLIGHT; i++)
            MPI_Isend(&round, 1, MPI_LONG, partner, 0, comm, &requests[IN_FLIGHT + i]);
        MPI_Waitall(2 * IN_FLIGHT, requests, MPI_STATUSES_IGNORE);
        require_all(arrived, IN_FLIGHT, round);
    }
    return NULL;
}

/* One message of a rank, while AMOUNT threads send on a communicator each. A lone rank sends to itself. */
static double threads(void)
{
    int count = words < THREADS ? words : THREADS;
    MPI_Comm comms[THREADS];
    pthread_t workers[THREADS];
    for (int i = 0; i < count; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    for (int i = 0; i < count; i++)
        pthread_create(&workers[i], NULL, swap_messages, &comms[i]);
    for (int i = 0; i < count; i++)
        pthread_join(workers[i], NULL);
    for (int i = 0; i < count; i++)
        MPI_Comm_free(&comms[i]);
    return (double)count * ROUNDS_IN_A_THREAD * IN_FLIGHT;
}

/* One message for AMOUNT pending receives, the newest first. */
static double matching(void)
{
    MPI_Request *requests = calloc((size_t)words, sizeof(MPI_Request));
    for (int tag = 0; tag < words; tag++)
        MPI_Irecv(&theirs[tag], 1, MPI_LONG, partner, tag, MPI_COMM_WORLD, &requests[tag]);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int tag = words; tag-- > 0;)
        MPI_Send(&step_number, 1, MPI_LONG, partner, tag, MPI_COMM_WORLD);
    MPI_Waitall(words, requests, MPI_STATUSES_IGNORE);
    require_all(theirs, words, step_number);
    free(requests);
    return words;
}

/* One of AMOUNT unevenly spaced blocks, in a type that is made, committed, sent and freed. */
static double blocks(void)
{
    int *places = calloc((size_t)words, sizeof *places);
    for (int i = 0; i < words; i++) {
        places[i] = 2 * i + (i % 7 % 3 == 0);
        mine[places[i]] = step_number;
    }
    MPI_Datatype type;
    MPI_Type_create_indexed_block(words, 1, places, MPI_LONG, &type);
    MPI_Type_commit(&type);
    MPI_Sendrecv(mine, 1, type, partner, 0, theirs, words, MPI_LONG, partner, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    require_all(theirs, words, step_number);
    MPI_Type_free(&type);
    free(places);
    return words;
}

static const struct {
    const char *name;
    double (*step)(void);
    int unit; /* how much of AMOUNT makes a word */
} cases[] = {{"latency", latency, sizeof(long)}, {"allreduce", allreduce, sizeof(long)},
             {"solver", solver, sizeof(long)},   {"threads", threads, 1},
             {"matching", matching, 1},          {"blocks", blocks, 1}};

/* ---- Timing ---- */

static double time_batch(double step(void), long steps, double *operations)
{
    *operations = 0;
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (long i = 0; i < steps; i++) {
        step_number++;
        *operations += step();
    }
    double seconds = MPI_Wtime() - start;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}

static int by_value(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static void measure(double step(void))
{
    mine = calloc(2 * (size_t)words, sizeof *mine);
    theirs = calloc(2 * (size_t)words, sizeof *theirs);
    fill(mine, 2L * words, 1);
    double operations, times[BATCHES];
    long steps = 1;
    time_batch(step, steps, &operations);
    while (time_batch(step, steps, &operations) < SHORTEST_BATCH)
        steps *= 2;
    for (int i = 0; i < BATCHES; i++)
        times[i] = time_batch(step, steps, &operations);
    qsort(times, BATCHES, sizeof *times, by_value);
    if (rank == 0)
        printf("%.5f\n", 1e6 * times[BATCHES / 2] / operations);
    free(mine);
    free(theirs);
}

int main(int argc, char **argv)
{
    size_t chosen = 0, count = sizeof cases / sizeof *cases;
    while (argc == 3 && chosen < count && strcmp(cases[chosen].name, argv[1]) != 0)
        chosen++;
    if (argc == 3 && chosen < count)
        words = (int)strtol(argv[2], NULL, 10) / cases[chosen].unit;
    if (argc > 1 && words <= 0) {
        fprintf(stderr,
                "usage: speed latency|allreduce|solver BYTES, or speed threads|matching|blocks COUNT\n");
        return 2;
    }
    int provided;
    MPI_Init_thread(NULL, NULL, cases[chosen].step == threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                    &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    partner = (rank ^ 1) < size ? rank ^ 1 : rank;
    if (argc > 1)
        measure(cases[chosen].step);
    return MPI_Finalize();
}
