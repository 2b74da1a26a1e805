/* ranks: 2 */
/* labels: large */
#include "check.h"

#include <sys/mman.h>

/* The buffer is one small piece of memory mapped again and again, with real pages only at its very end, so
 * that the test needs little memory. Counts or offsets cut to 32 bits never reach that end. */
enum { WINDOW = 1 << 24, WINDOWS = 129, TAIL = 4096 };
static const MPI_Count length = (MPI_Count)WINDOW * WINDOWS + TAIL;

static unsigned char *new_buffer(void)
{
    unsigned char *buffer = mmap(NULL, (size_t)length, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    int file = memfd_create("window", 0);
    CHECK(buffer != MAP_FAILED && file >= 0 && ftruncate(file, WINDOW) == 0);
    for (size_t i = 0; i < WINDOWS; i++)
        CHECK(mmap(buffer + i * WINDOW, WINDOW, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_POPULATE,
                   file, 0) != MAP_FAILED);
    close(file);
    return buffer;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    unsigned char *out = new_buffer(), *in = new_buffer();
    MPI_Count last = length - 1;

    out[last] = rank == 0 ? 21 : 0;
    MPI_Bcast_c(out, length, MPI_UINT8_T, 0, MPI_COMM_WORLD);
    CHECK_EQUAL(out[last], 21);

    MPI_Allreduce_c(out, in, length, MPI_UINT8_T, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQUAL(in[last], 42);

    MPI_Count counts[] = {0, length};
    MPI_Aint places[] = {0, 0};
    MPI_Gatherv_c(out, counts[rank], MPI_BYTE, in, counts, places, MPI_BYTE, 0, MPI_COMM_WORLD);
    CHECK_EQUAL(in[last], rank == 0 ? 21 : 42);

    MPI_Allgather_c(out + length / 2, length / 2, MPI_BYTE, in, length / 2, MPI_BYTE, MPI_COMM_WORLD);
    CHECK_EQUAL(in[last], 21);
    return MPI_Finalize();
}
