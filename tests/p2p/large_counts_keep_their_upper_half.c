/* ranks: 1 */
#include <sys/mman.h>

#include "pattern.h"

#define FOUR_GIBIBYTES ((MPI_Count)1 << 32)

static void take_short_ways(void)
{
    for (int i = 0; i < 200; i++) {
        MPI_Send(&i, 1, MPI_INT, 0, 0, WORLD);
        MPI_Recv(&i, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    }
}

int main(void)
{
    start();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Count bytes = FOUR_GIBIBYTES + 4, count;
    char *huge =
        mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (huge == MAP_FAILED)
        return TEST_SKIPPED;
    char few[16] = "fifteen letters";
    MPI_Request request;
    MPI_Status status;
    take_short_ways();

    MPI_Isend_c(huge, bytes, MPI_BYTE, 0, 0, WORLD, &request);
    MPI_Probe(0, 0, WORLD, &status);
    MPI_Get_count_c(&status, MPI_BYTE, &count);
    CHECK_EQUAL(count, bytes);
    CHECK_ERROR(MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, WORLD, &status), MPI_ERR_TRUNCATE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    MPI_Irecv_c(huge, bytes, MPI_BYTE, 0, 0, WORLD, &request);
    MPI_Send(few, sizeof few, MPI_BYTE, 0, 0, WORLD);
    CHECK_EQUAL(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_SUCCESS);
    CHECK_STRING(huge, few);

    take_short_ways();
    CHECK_ERROR(MPI_Send_c(few, -FOUR_GIBIBYTES, MPI_BYTE, 0, 0, WORLD), MPI_ERR_COUNT);
    MPI_Send(NULL, 0, MPI_BYTE, 0, 0, WORLD);
    CHECK_ERROR(MPI_Recv_c(few, -FOUR_GIBIBYTES, MPI_BYTE, 0, 0, WORLD, &status), MPI_ERR_COUNT);
    MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, WORLD, &status);
    munmap(huge, (size_t)bytes);
    return MPI_Finalize();
}
