/* Puts by RMA give their target no completion. If it served one for each nap, this would take an hour. */
/* machines: 1+1 */
#include "../p2p/pattern.h"

enum { EPOCHS = 20, PUTS = 400, BYTES = 20000 };

int main(void)
{
    MPI_Win window;
    start();
    unsigned char *own = new_pattern(PUTS * BYTES, rank);
    MPI_Win_create(own, PUTS * BYTES, 1, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_fence(0, window);
    for (int epoch = 0; epoch < EPOCHS; epoch++) {
        if (rank == 0) {
            usleep(15 * 1000); /* until rank 1 sleeps */
            for (int at = 0; at < PUTS * BYTES; at += BYTES)
                MPI_Put(own + at, BYTES, MPI_BYTE, 1, at, BYTES, MPI_BYTE, window);
        }
        MPI_Win_fence(0, window);
    }
    check_pattern(own, 0, PUTS * BYTES, 0);
    MPI_Win_free(&window);
    free(own);
    return MPI_Finalize();
}
