/* ranks: 2 3 4 */
/* fabric: none */
/* One rank's count is so large that it expects readers, where the others only post. */
#include "../p2p/pattern.h"

enum { FEW = 10, BYTES = 4 << 20, MORE_THAN_A_RING = 80 };

static void reduce_and_go_on(int odd_rank, int its_count)
{
    static char in[BYTES], out[BYTES];
    int code = MPI_Reduce(out, in, rank == odd_rank ? its_count : FEW, MPI_DOUBLE_INT, MPI_MAXLOC, 0, WORLD);
    CHECK(rank != 0 || code != MPI_SUCCESS);

    unsigned char *data = new_pattern(BYTES, rank);
    CHECK_EQUAL(MPI_Bcast(data, BYTES, MPI_BYTE, odd_rank, WORLD), MPI_SUCCESS);
    check_pattern(data, 0, BYTES, odd_rank);
    for (int call = 0; call < MORE_THAN_A_RING; call++)
        CHECK_EQUAL(MPI_Bcast(data, 1, MPI_BYTE, odd_rank, WORLD), MPI_SUCCESS);
    free(data);
}

int main(void)
{
    start();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    for (int odd_rank = 0; odd_rank < 2; odd_rank++) {
        reduce_and_go_on(odd_rank, 21830);
        reduce_and_go_on(odd_rank, 100000);
    }
    return MPI_Finalize();
}
