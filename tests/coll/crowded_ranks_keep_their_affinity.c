/* ranks: 7 */
/* fabric: none */
/* Ranks that outnumber their cores may move themselves to even the cores out. That changes no rank's mask,
 * and never takes one out of a mask that the program has narrowed. */
#include <sched.h>

#include "check.h"

static void check_kept_by_allreduces(const cpu_set_t *mask)
{
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK_EQUAL(sched_setaffinity(0, sizeof *mask, mask), 0);
    for (int round = 0; round < 600; round++) {
        int sum;
        cpu_set_t now;
        MPI_Allreduce(&round, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        CHECK_EQUAL(sum, round * size);
        CHECK_EQUAL(sched_getaffinity(0, sizeof now, &now), 0);
        CHECK(CPU_EQUAL(&now, mask));
    }
}

int main(int argc, char **argv)
{
    int rank, seen = 0;
    cpu_set_t all, one;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    CHECK_EQUAL(sched_getaffinity(0, sizeof all, &all), 0);

    /* Rank 0 takes its second core, if it has one, and all the others crowd on their first. */
    for (int core = 0; core < CPU_SETSIZE && seen <= (rank == 0); core++)
        if (CPU_ISSET(core, &all)) {
            CPU_ZERO(&one);
            CPU_SET(core, &one);
            seen++;
        }
    check_kept_by_allreduces(&one);
    check_kept_by_allreduces(&all);
    return MPI_Finalize();
}
