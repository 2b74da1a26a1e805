/* Rows that are received as columns, and the reverse, in messages whose pieces end inside a column. */
/* ranks: 1 2 */
#include "check.h"

#include <string.h>

/* A column is too long for the cache, so several move at a time. */
enum { ROWS = 811, COLUMNS = 37, GAP = 0x55 };

static int peer;

/* Each item has `size` bytes of data in `room` bytes. */
static void transpose(int size, int room)
{
    MPI_Datatype strided, column;
    MPI_Type_vector(ROWS, size, COLUMNS * room, MPI_BYTE, &strided);
    MPI_Type_create_resized(strided, 0, room, &column);
    MPI_Type_commit(&column);
    int bytes = ROWS * COLUMNS * size, span = ROWS * COLUMNS * room;
    unsigned char *packed = malloc(bytes), *back = malloc(bytes), *matrix = memset(malloc(span), GAP, span);
    random_fill(&(random_state){(uint64_t)size}, packed, bytes);

    MPI_Sendrecv(packed, bytes, MPI_BYTE, peer, 0, matrix, COLUMNS, column, peer, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    for (int at = 0; at < span; at++) {
        int row = at / room / COLUMNS, place = at / room % COLUMNS, byte = at % room;
        CHECK_EQUAL(matrix[at], byte < size ? packed[(place * ROWS + row) * size + byte] : GAP);
    }
    MPI_Sendrecv(matrix, COLUMNS, column, peer, 0, back, bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    CHECK(memcmp(back, packed, bytes) == 0);

    free(matrix);
    free(back);
    free(packed);
    MPI_Type_free(&column);
    MPI_Type_free(&strided);
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    peer = ranks - 1 - rank;
    static const int sizes[] = {1, 3, 4, 8, 12, 16, 24, 63, 64, 65, 129, 257};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        transpose(sizes[i], sizes[i] + (int)i % 2);
    return MPI_Finalize();
}
