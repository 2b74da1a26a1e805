/* machines: 1+1 */
#include "../p2p/pattern.h"

enum { MESSAGES = 300, BYTES = 60000 };

/* For longer than the time after which a cut link ends the job. */
static void stay_away(void)
{
    if (rank == 1)
        usleep(1300000);
}

/* Under some providers, a short packet overtakes a long one that needs its sender to go on. */
static void leave_packets_behind(unsigned char *data)
{
    for (int i = 0; i < 2; i++) {
        if (rank == 1)
            MPI_Send(data, i ? 4 : BYTES / 2, MPI_BYTE, 0, i, WORLD);
        else
            MPI_Recv(data, BYTES, MPI_BYTE, 1, i, WORLD, MPI_STATUS_IGNORE);
    }
    stay_away();
}

/* Both connect at once, and one leaves before the route is open. */
static void cross_first_messages(void)
{
    MPI_Request request;
    MPI_Isend(NULL, 0, MPI_BYTE, next, 0, WORLD, &request);
    for (int i = 0, done; i < 3; i++)
        MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
    stay_away();
    MPI_Recv(NULL, 0, MPI_BYTE, previous, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(void)
{
    setenv("DUNLIN_LINK_SECONDS", "1", 1);
    start();
    unsigned char *data = new_pattern(BYTES, rank);

    cross_first_messages();
    /* The route fills up, and takes no more. */
    stay_away();
    for (int i = 0; i < MESSAGES; i++) {
        if (rank == 0)
            MPI_Send(data, BYTES, MPI_BYTE, 1, i, WORLD);
        else
            MPI_Recv(data, BYTES, MPI_BYTE, 0, i, WORLD, MPI_STATUS_IGNORE);
    }
    check_pattern(data, 0, BYTES, 0);
    leave_packets_behind(data);
    free(data);
    return MPI_Finalize();
}
