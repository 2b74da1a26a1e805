/* The cost of reducing 16-bit floating-point numbers: compile it with any MPI's mpicc, and run it on 2 ranks.
 * It prints the best time of several rounds in microseconds, or a dash for what that MPI refuses. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

enum { ROUNDS = 15, LONGEST = 1 << 21, NUMBERS_IN_A_ROUND = 1 << 22 };

/* A sum of ones soon stops growing, so no round meets an infinity. */
static uint16_t in[LONGEST], out[LONGEST];

typedef int reduction(int count, MPI_Datatype type, MPI_Op op);

static int reduce_local(int count, MPI_Datatype type, MPI_Op op)
{
    return MPI_Reduce_local(in, out, count, type, op);
}

static int allreduce(int count, MPI_Datatype type, MPI_Op op)
{
    return MPI_Allreduce(in, out, count, type, op, MPI_COMM_WORLD);
}

/* Negative if the call fails. */
static double best_time(reduction *reduce, int count, MPI_Datatype type, MPI_Op op)
{
    if (reduce(count, type, op) != MPI_SUCCESS)
        return -1;
    int repeats = NUMBERS_IN_A_ROUND / (count + 1000) + 1;
    double best = 1e9;
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Barrier(MPI_COMM_WORLD);
        double start = MPI_Wtime();
        for (int i = 0; i < repeats; i++)
            reduce(count, type, op);
        double time = (MPI_Wtime() - start) / repeats;
        best = time < best ? time : best;
    }
    return best;
}

static void measure(const char *name, MPI_Datatype type, uint16_t one)
{
    const struct {
        const char *name;
        reduction *reduce;
        MPI_Op op;
    } cases[] = {{"reduce_local sum", reduce_local, MPI_SUM},
                 {"reduce_local max", reduce_local, MPI_MAX},
                 {"allreduce sum", allreduce, MPI_SUM}};
    const int counts[] = {4, 4096, LONGEST};
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < LONGEST; i++)
        in[i] = out[i] = one;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        for (size_t j = 0; j < sizeof counts / sizeof *counts; j++) {
            double time = best_time(cases[i].reduce, counts[j], type, cases[i].op);
            if (rank == 0)
                printf(time < 0 ? "%-9s %-17s %8d B -\n" : "%-9s %-17s %8d B %.4f\n", name, cases[i].name,
                       2 * counts[j], time * 1e6);
        }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    measure("half", MPIX_C_FLOAT16, 0x3c00);
#ifdef MPIX_BFLOAT16
    measure("bfloat16", MPIX_BFLOAT16, 0x3f80);
#endif
    return MPI_Finalize();
}
