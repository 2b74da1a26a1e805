/* ranks: 2 */
#include <sys/resource.h>

#include "pattern.h"

enum { BYTES = 8192, WITHIN_BUDGET = 100, FLOOD = 20000, MOST_GROWTH_KIB = 60 * 1024 };

static long peak_kib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

/* Past the budget, 160 MiB wait at the sender, and a later message still gets through. */
static void flood(unsigned char *data, __typeof__(MPI_Isend) *send)
{
    static MPI_Request requests[FLOOD];
    if (rank == 0) {
        for (int i = 0; i < FLOOD; i++)
            send(data, BYTES, MPI_BYTE, 1, i, WORLD, &requests[i]);
        MPI_Send(NULL, 0, MPI_BYTE, 1, FLOOD, WORLD);
        MPI_Waitall(FLOOD, requests, MPI_STATUSES_IGNORE);
    } else {
        long before = peak_kib();
        MPI_Recv(NULL, 0, MPI_BYTE, 0, FLOOD, WORLD, MPI_STATUS_IGNORE);
        if (peak_kib() - before > MOST_GROWTH_KIB)
            FAIL("the receiver grew by %ld KiB", peak_kib() - before);
        for (int i = 0; i < FLOOD; i++) {
            MPI_Status status;
            memset(data, 0, BYTES);
            MPI_Recv(data, BYTES, MPI_BYTE, 0, MPI_ANY_TAG, WORLD, &status);
            check_status(&status, 0, i, BYTES);
            check_pattern(data, BYTES - 64, BYTES, 1);
        }
    }
}

int main(void)
{
    setenv("DUNLIN_UNEXPECTED_MIB", "2", 1);
    start();
    unsigned char *data = new_pattern(BYTES, rank);

    /* Within the budget, both may send first. */
    for (int i = 0; i < WITHIN_BUDGET; i++)
        MPI_Send(data, BYTES, MPI_BYTE, next, 0, WORLD);
    for (int i = 0; i < WITHIN_BUDGET; i++)
        MPI_Recv(data, BYTES, MPI_BYTE, previous, 0, WORLD, MPI_STATUS_IGNORE);
    check_pattern(data, 0, BYTES, previous);

    flood(data, MPI_Isend);
    flood(data, MPI_Issend);
    free(data);
    return MPI_Finalize();
}
