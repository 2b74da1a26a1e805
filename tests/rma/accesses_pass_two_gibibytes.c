/* ranks: 2 */
/* labels: large */
/* Counts past 2^31 and displacements past 4 GiB, on both paths. The origin repeats one small block. */
#include "check.h"

#include <sys/mman.h>

enum { BLOCK = 1 << 20, BLOCKS = 2049 };
static const MPI_Count bytes = (MPI_Count)BLOCK * BLOCKS;
static const MPI_Aint start = (MPI_Aint)1 << 31;

static void exercise(MPI_Win win, int rank, const unsigned char *memory)
{
    static unsigned char block[BLOCK];
    random_fill(&(random_state){1}, block, BLOCK);
    MPI_Datatype repeated;
    MPI_Type_vector(BLOCKS, BLOCK, 0, MPI_UINT8_T, &repeated);
    MPI_Type_commit(&repeated);

    unsigned char last = 0;
    MPI_Win_fence(0, win);
    if (rank == 1)
        MPI_Put_c(block, 1, repeated, 0, start, bytes, MPI_UINT8_T, win);
    MPI_Win_fence(0, win);
    if (rank == 1)
        MPI_Accumulate_c(block, 1, repeated, 0, start, bytes, MPI_UINT8_T, MPI_SUM, win);
    MPI_Win_fence(0, win);
    MPI_Get_c(&last, 1, MPI_UINT8_T, 0, start + bytes - 1, 1, MPI_UINT8_T, win);
    MPI_Win_fence(0, win);

    CHECK_EQUAL(last, (unsigned char)(2 * block[BLOCK - 1]));
    for (MPI_Count i = 0; i < bytes && rank == 0; i += 65537)
        CHECK_EQUAL(memory[start + i], (unsigned char)(2 * block[i % BLOCK]));
    MPI_Type_free(&repeated);
    MPI_Win_free(&win);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Aint size = rank == 0 ? start + bytes : 1;
    MPI_Win win;
    unsigned char *memory;
    MPI_Win_allocate_c(size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
    exercise(win, rank, memory);

    memory = mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    MPI_Win_create_c(memory, size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    exercise(win, rank, memory);
    MPI_Finalize();
}
