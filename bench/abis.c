/* The cost of a few short calls, to compare the three ABIs: compile it with the mpi.h of each.
 * It runs on one rank, and prints the best time of several rounds. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 9 };

static void ask_rank(void)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
}

static void send_and_receive(void)
{
    double value = 0;
    MPI_Status status;
    MPI_Send(&value, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
    MPI_Recv(&value, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &status);
}

static void exchange(void)
{
    double in, out = 0;
    MPI_Request requests[2];
    MPI_Irecv(&in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(&out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void reduce(void)
{
    int value = 0;
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

static void measure(const char *name, void step(void), int calls, long repeats)
{
    double best = 1e9;

    for (int round = 0; round < ROUNDS; round++) {
        double start = MPI_Wtime();
        for (long i = 0; i < repeats; i++)
            step();
        double time = MPI_Wtime() - start;
        best = time < best ? time : best;
    }
    printf("%-22s %6.1f ns a call\n", name, best * 1e9 / (double)repeats / calls);
}

int main(int count, char **words)
{
    long repeats = count > 1 ? strtol(words[1], NULL, 10) : 1000000;

    MPI_Init(NULL, NULL);
    measure("Comm_rank", ask_rank, 1, repeats);
    measure("Send, Recv", send_and_receive, 2, repeats);
    measure("Irecv, Isend, Waitall", exchange, 3, repeats);
    measure("Allreduce", reduce, 1, repeats);
    return MPI_Finalize();
}
