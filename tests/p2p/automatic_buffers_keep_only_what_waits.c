/* ranks: 2 */
#include "heap.h"
#include "pattern.h"

enum { BYTES = 256 << 10, ROUNDS = 200, HELD_BACK = 1 };

int main(void)
{
    start();
    unsigned char *data = new_pattern(BYTES, 0);
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    size_t before = heap_in_use();
    if (rank == 0)
        MPI_Bsend(data, BYTES, MPI_BYTE, 1, HELD_BACK, WORLD);
    for (int round = 0; round < ROUNDS; round++) {
        if (rank == 0)
            MPI_Bsend(data, BYTES, MPI_BYTE, 1, 0, WORLD);
        else
            MPI_Recv(data, BYTES, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Barrier(WORLD);
    }
    size_t after = heap_in_use();
    if (after > before + ROUNDS * BYTES / 4)
        FAIL("the heap has grown by %zu bytes behind one message of %d", after - before, BYTES);
    MPI_Barrier(WORLD);
    if (rank == 1)
        MPI_Recv(data, BYTES, MPI_BYTE, 0, HELD_BACK, WORLD, MPI_STATUS_IGNORE);
    check_pattern(data, 0, BYTES, 0);
    free(data);
    return MPI_Finalize();
}
