/* The cost of short calls, on one rank. It prints each case's best nanoseconds for one call.
 * calls.F90 has the same cases. */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>

enum { ROUNDS = 25, STEPS = 20000 };

static int steps_left;

static bool start_round(const char *name, int calls_in_a_step)
{
    static int round;
    static double began, best;
    double seconds = MPI_Wtime() - began;
    best = round <= 1 || seconds < best ? seconds : best;
    if (round++ == ROUNDS) {
        printf("%s %.2f\n", name, 1e9 * best / STEPS / calls_in_a_step);
        round = 0;
        return false;
    }
    steps_left = STEPS;
    began = MPI_Wtime();
    return true;
}

static inline bool timing(const char *name, int calls_in_a_step)
{
    return --steps_left > 0 || start_round(name, calls_in_a_step);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Datatype type;
    MPI_Request requests[2];
    MPI_Status status;
    MPI_Win window;
    double out[1] = {1}, in[1], *exposed;
    int number;

    while (timing("Comm_rank", 1))
        MPI_Comm_rank(world, &number);
    while (timing("Type_size", 1))
        MPI_Type_size(MPI_DOUBLE, &number);
    while (timing("Send,Recv", 2)) {
        MPI_Send(out, 1, MPI_DOUBLE, 0, 0, world);
        MPI_Recv(in, 1, MPI_DOUBLE, 0, 0, world, &status);
    }
    while (timing("Get_count", 1))
        MPI_Get_count(&status, MPI_DOUBLE, &number);
    while (timing("Irecv,Isend,Waitall", 3)) {
        MPI_Irecv(in, 1, MPI_DOUBLE, 0, 0, world, &requests[0]);
        MPI_Isend(out, 1, MPI_DOUBLE, 0, 0, world, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    while (timing("Irecv,Send,Wait", 3)) {
        MPI_Irecv(in, 1, MPI_DOUBLE, 0, 0, world, &requests[0]);
        MPI_Send(out, 1, MPI_DOUBLE, 0, 0, world);
        MPI_Wait(&requests[0], &status);
    }
    while (timing("Iprobe", 1))
        MPI_Iprobe(MPI_ANY_SOURCE, 0, world, &number, &status);
    while (timing("Bcast", 1))
        MPI_Bcast(in, 1, MPI_DOUBLE, 0, world);
    while (timing("Allreduce", 1))
        MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, world);
    while (timing("Type_vector,Type_commit,Type_free", 3)) {
        MPI_Type_vector(4, 1, 2, MPI_DOUBLE, &type);
        MPI_Type_commit(&type);
        MPI_Type_free(&type);
    }

    MPI_Win_allocate(sizeof *exposed, 1, MPI_INFO_NULL, world, &exposed, &window);
    MPI_Win_lock_all(0, window);
    while (timing("Put,Win_flush", 2)) {
        MPI_Put(out, 1, MPI_DOUBLE, 0, 0, 1, MPI_DOUBLE, window);
        MPI_Win_flush(0, window);
    }
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
    return MPI_Finalize();
}
