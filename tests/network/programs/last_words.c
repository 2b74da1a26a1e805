/* Rank 0 sends a burst and then, as its argument says, will "abort", "exit" or "wait" for a message that
 * never comes. Its reminder never goes off. Rank 1 outlives it, says what has come, and waits too. */
#include "../../p2p/pattern.h"
#include "../slow_clock.h"

#include <signal.h>

enum { BURST = 64 };

int main(int count, char **arguments)
{
    CHECK_EQUAL(count, 2);
    signal(SIGTERM, SIG_IGN);
    start();
    MPI_Barrier(WORLD);
    bool waits = strcmp(arguments[1], "wait") == 0;
    int number = 0;
    if (rank == 0) {
        slow_the_clock(3600 * SECOND);
        for (; number < BURST; number++)
            MPI_Send(&number, 1, MPI_INT, 1, 0, WORLD);
        if (strcmp(arguments[1], "abort") == 0)
            MPI_Abort(WORLD, 3);
        release_the_clock();
    } else {
        for (int i = 0; i < BURST; i++)
            MPI_Recv(&number, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
        printf("the last was %d\n", number);
        fflush(stdout);
    }
    if (waits)
        MPI_Recv(&number, 1, MPI_INT, next, 1, WORLD, MPI_STATUS_IGNORE);
    return 3;
}
