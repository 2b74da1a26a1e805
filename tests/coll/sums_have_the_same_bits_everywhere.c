/* ranks: 2 3 7 */
/* fabric: 3 */
/* machines: a2+b1+c1+a1 */
#include "forms.h"

#include <math.h>

enum { MOST = 100000 };

/* Of all this rank's results. test_hierarchies.py compares it between runs. */
static uint64_t digest;

static void add_to_digest(const double *values, int count)
{
    for (int i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        digest = random_next(&(random_state){digest ^ bits});
    }
}

static void add(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        ((double *)inout)[i] += ((const double *)in)[i];
}

static void digest_other_reductions(MPI_Comm comm, int rank, const double *mine, int count, MPI_Op op)
{
    static double result[MOST];
    int size;
    MPI_Comm_size(comm, &size);
    MPI_Allreduce(mine, result, count, MPI_DOUBLE, op, comm);
    add_to_digest(result, count);
    MPI_Reduce(mine, result, count, MPI_DOUBLE, op, size - 1, comm);
    add_to_digest(result, rank == size - 1 ? count : 0);
    MPI_Reduce_scatter_block(mine, result, count / size, MPI_DOUBLE, op, comm);
    add_to_digest(result, count / size);
    MPI_Scan(mine, result, count, MPI_DOUBLE, op, comm);
    add_to_digest(result, count);
}

/* Magnitudes differ so much that any change in the order of additions shows. */
static void check_sums(MPI_Comm comm, int rank, int count)
{
    static double mine[MOST], first[MOST], again[MOST];
    random_state random = {(uint64_t)rank};
    for (int i = 0; i < count; i++)
        mine[i] = ldexp(random_between(&random, -1000000, 1000000) / 7.0, random_between(&random, -30, 30));
    size_t bytes = (size_t)count * sizeof(double);

    MPI_Allreduce(mine, first, count, MPI_DOUBLE, MPI_SUM, comm);
    MPI_Bcast(first, count, MPI_DOUBLE, 0, comm);
    for (form f = 0; f < FORMS; f++) {
        if (rank == (int)f)
            usleep(2000);
        RUN(f, Allreduce, Iallreduce, mine, again, count, MPI_DOUBLE, MPI_SUM, comm);
        CHECK(memcmp(first, again, bytes) == 0);
    }
    MPI_Op users_sum;
    MPI_Op_create(add, true, &users_sum);
    digest_other_reductions(comm, rank, mine, count, MPI_SUM);
    digest_other_reductions(comm, rank, mine, count, users_sum);
    MPI_Op_free(&users_sum);
    MPI_Allreduce(MPI_IN_PLACE, mine, count, MPI_DOUBLE, MPI_SUM, comm);
    CHECK(memcmp(first, mine, bytes) == 0);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int count = 1; count <= MOST; count *= 10)
        check_sums(MPI_COMM_WORLD, rank, count);
    printf("%d: %llx\n", rank, (unsigned long long)digest);
    return MPI_Finalize();
}
