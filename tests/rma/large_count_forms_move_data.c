/* ranks: 1 3 */
/* The _c forms of shared windows and of the calls that fetch or give a request. */
#include "check.h"

static void check_pair(const int *pair, int first, int second)
{
    CHECK_EQUAL(pair[0], first);
    CHECK_EQUAL(pair[1], second);
}

int main(int argc, char **argv)
{
    int rank, size, *mine, *theirs, seen[2];
    MPI_Init(&argc, &argv);
    MPI_Comm machine;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &rank);
    MPI_Comm_size(machine, &size);
    int next = (rank + 1) % size;

    MPI_Win win;
    MPI_Aint bytes, unit;
    MPI_Win_allocate_shared_c(3 * sizeof(int), sizeof(int), MPI_INFO_NULL, machine, &mine, &win);
    MPI_Win_shared_query_c(win, next, &bytes, &unit, &theirs);
    CHECK_EQUAL(bytes, 3 * sizeof(int));
    CHECK_EQUAL(unit, sizeof(int));

    MPI_Request request;
    const int start[2] = {rank, 7}, step[2] = {10, 100};
    MPI_Win_lock_all(0, win);
    MPI_Rput_c(start, 2, MPI_INT, next, 1, 2, MPI_INT, win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Win_flush(next, win);

    MPI_Raccumulate_c(step, 2, MPI_INT, next, 1, 2, MPI_INT, MPI_SUM, win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Rget_accumulate_c(step, 2, MPI_INT, seen, 2, MPI_INT, next, 1, 2, MPI_INT, MPI_SUM, win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_pair(seen, rank + 10, 107);

    MPI_Get_accumulate_c(step, 2, MPI_INT, seen, 2, MPI_INT, next, 1, 2, MPI_INT, MPI_SUM, win);
    MPI_Win_flush(next, win);
    check_pair(seen, rank + 20, 207);

    MPI_Rget_c(seen, 2, MPI_INT, next, 1, 2, MPI_INT, win, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_pair(seen, rank + 30, 307);
    check_pair(theirs + 1, rank + 30, 307);
    MPI_Win_unlock_all(win);

    MPI_Win_free(&win);
    MPI_Comm_free(&machine);
    return MPI_Finalize();
}
