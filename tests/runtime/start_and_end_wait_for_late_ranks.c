/* ranks: 2 5 20 */
/* machines: 2+1 */
#include <fcntl.h>

#include "late.h"

int main(void)
{
    const char *launched_as = getenv("PMI_RANK");
    CHECK(launched_as != NULL);
    int64_t entered = arrive(strcmp(launched_as, "1") == 0);
    MPI_Init(NULL, NULL);
    check_all_had_entered("MPI_Init", entered);

    /* Each rank adds a byte to a file, which all have open. */
    int rank, size;
    char path[] = "/tmp/dunlin-parts-XXXXXX";
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == 0)
        close(mkstemp(path));
    MPI_Bcast(path, sizeof path, MPI_CHAR, 0, MPI_COMM_WORLD);
    int file = open(path, O_WRONLY | O_APPEND);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        unlink(path);

    arrive(rank == size - 1);
    CHECK_EQUAL(write(file, "x", 1), 1);
    MPI_Finalize();
    CHECK_EQUAL(lseek(file, 0, SEEK_END), size);
    return close(file);
}
