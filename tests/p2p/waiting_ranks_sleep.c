/* ranks: 2 6 */
#include <time.h>

#include "pattern.h"

enum { ABSENCE_MICROSECONDS = 400000 };

int main(void)
{
    start();
    MPI_Barrier(WORLD);
    for (int collective = 0; collective < 2; collective++) {
        int value = rank;
        clock_t before = clock();
        if (rank == 0)
            usleep(ABSENCE_MICROSECONDS);
        if (collective)
            MPI_Bcast(&value, 1, MPI_INT, 0, WORLD);
        else if (rank > 0)
            MPI_Recv(&value, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
        for (int other = 1; !collective && rank == 0 && other < size; other++)
            MPI_Send(&value, 1, MPI_INT, other, 0, WORLD);
        CHECK_EQUAL(value, 0);
        long used = (long)(clock() - before); /* processor time, which a busy machine does not add to */
        if (used > ABSENCE_MICROSECONDS / 5)
            FAIL("waiting took %ld microseconds of processor time", used);
    }
    return MPI_Finalize();
}
