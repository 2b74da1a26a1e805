/* machines: 1+1 */
#include "../p2p/pattern.h"

enum { MESSAGES = 300, BYTES = 60000 };

/* For twice the time after which a cut link ends the job. */
static void stay_away(void)
{
    if (rank == 1)
        sleep(2);
}

int main(void)
{
    setenv("DUNLIN_LINK_SECONDS", "1", 1);
    start();
    unsigned char *data = new_pattern(BYTES, rank);

    /* First with no route yet, and then with a route that is too full to take more. */
    for (int round = 0; round < 2; round++) {
        stay_away();
        for (int i = 0; i < MESSAGES; i++) {
            if (rank == 0)
                MPI_Send(data, BYTES, MPI_BYTE, 1, i, WORLD);
            else
                MPI_Recv(data, BYTES, MPI_BYTE, 0, i, WORLD, MPI_STATUS_IGNORE);
        }
        check_pattern(data, 0, BYTES, 0);
    }
    free(data);
    return MPI_Finalize();
}
