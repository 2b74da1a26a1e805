/* ranks: 2 */
/* labels: large */
#include "pattern.h"

#define BYTES (((MPI_Count)1 << 31) + 12345)

enum { STEP = 1000003 };

int main(void)
{
    start();
    unsigned char *data = calloc(BYTES, 1);
    if (!data)
        return TEST_SKIPPED;
    if (rank == 0) {
        for (MPI_Count i = BYTES - 1; i >= 0; i -= STEP)
            data[i] = (unsigned char)(1 + i % 251);
        MPI_Send_c(data, BYTES, MPI_BYTE, 1, 0, WORLD);
    } else {
        MPI_Status status;
        MPI_Count count;
        int small_count;
        MPI_Recv_c(data, BYTES, MPI_BYTE, 0, 0, WORLD, &status);
        MPI_Get_count_c(&status, MPI_BYTE, &count);
        MPI_Get_count(&status, MPI_BYTE, &small_count);
        CHECK_EQUAL(count, BYTES);
        CHECK_EQUAL(small_count, MPI_UNDEFINED);
        for (MPI_Count i = BYTES - 1; i >= 0; i -= STEP)
            CHECK_EQUAL(data[i], 1 + i % 251);
    }
    free(data);
    return MPI_Finalize();
}
