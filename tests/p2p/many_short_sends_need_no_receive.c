/* ranks: 2 */
/* fabric: none */
#include "pattern.h"

enum { MESSAGES = 400 * 1000 };

int main(void)
{
    start();
    for (int i = 0; rank == 0 && i < MESSAGES; i++)
        MPI_Send(&i, 1, MPI_INT, 1, 0, WORLD);
    MPI_Barrier(WORLD);
    for (int i = 0, value; rank == 1 && i < MESSAGES; i++) {
        MPI_Recv(&value, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
        CHECK_EQUAL(value, i);
    }
    return MPI_Finalize();
}
