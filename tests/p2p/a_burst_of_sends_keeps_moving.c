/* ranks: 2 */
/* fabric: none */
/* Rank 0 overfills a queue, and then only starts further sends. Those that were held up must still arrive. */
#include "pattern.h"

#include <stdatomic.h>

enum { BURST = 2000, MOST_SENDS = 100000 };
enum { QUEUE_IS_FULL = 1, BURST_IS_RECEIVED };

static void send_until_received(atomic_int *stage)
{
    static int numbers[MOST_SENDS];
    static MPI_Request requests[MOST_SENDS];
    int sent = 0;
    for (; *stage != BURST_IS_RECEIVED; sent++) {
        CHECK(sent < MOST_SENDS);
        if (sent == BURST)
            *stage = QUEUE_IS_FULL;
        if (sent >= BURST)
            usleep(100);
        numbers[sent] = sent;
        MPI_Isend(&numbers[sent], 1, MPI_INT, 1, 0, WORLD, &requests[sent]);
    }
    MPI_Send(&sent, 1, MPI_INT, 1, 1, WORLD);
    MPI_Waitall(sent, requests, MPI_STATUSES_IGNORE);
}

static void receive_in_order(int first, int end)
{
    for (int expected = first, number; expected < end; expected++) {
        MPI_Recv(&number, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
        CHECK_EQUAL(number, expected);
    }
}

static void receive_all(atomic_int *stage)
{
    while (*stage != QUEUE_IS_FULL)
        usleep(100);
    receive_in_order(0, BURST);
    *stage = BURST_IS_RECEIVED;
    int sent;
    MPI_Recv(&sent, 1, MPI_INT, 0, 1, WORLD, MPI_STATUS_IGNORE);
    receive_in_order(BURST, sent);
}

int main(void)
{
    start();
    atomic_int *stage;
    MPI_Win window;
    MPI_Win_allocate_shared(rank == 0 ? sizeof *stage : 0, 1, MPI_INFO_NULL, WORLD, &stage, &window);
    MPI_Win_shared_query(window, 0, &(MPI_Aint){0}, &(int){0}, &stage);
    if (rank == 0)
        *stage = 0;
    MPI_Barrier(WORLD);
    if (rank == 0)
        send_until_received(stage);
    else
        receive_all(stage);
    MPI_Win_free(&window);
    return MPI_Finalize();
}
