/* ranks: 1 */
/* labels: large */
/* Positions, sizes and counts past 2^31 pack and reduce rightly. */
#include "check.h"

enum { ROW = 1 << 16, ROWS = (1 << 15) + 2 };

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    static unsigned char row[ROW];
    random_fill(&(random_state){3}, row, ROW);

    MPI_Count size = (MPI_Count)ROW * ROWS, position = 0;
    unsigned char *packed = malloc((size_t)size + 1), *mask = calloc((size_t)size, 1);
    CHECK(packed && mask);
    MPI_Datatype repeated;
    MPI_Type_vector(ROWS, ROW, 0, MPI_BYTE, &repeated);
    MPI_Type_commit(&repeated);
    MPI_Pack_c(row, 1, repeated, packed, size + 1, &position, MPI_COMM_SELF);
    MPI_Pack_c("!", 1, MPI_CHAR, packed, size + 1, &position, MPI_COMM_SELF);
    CHECK_EQUAL(position, size + 1);
    CHECK_EQUAL(packed[size], '!');
    for (MPI_Count at = 0; at < size; at += ROW)
        CHECK(memcmp(packed + at, row, ROW) == 0);

    mask[size - 1] = 0xff;
    MPI_Reduce_local_c(mask, packed, size, MPI_BYTE, MPI_BXOR);
    CHECK_EQUAL(packed[size - 1], row[ROW - 1] ^ 0xff);
    CHECK_EQUAL(packed[size - 2], row[ROW - 2]);

    MPI_Type_free(&repeated);
    free(packed);
    free(mask);
    MPI_Finalize();
}
