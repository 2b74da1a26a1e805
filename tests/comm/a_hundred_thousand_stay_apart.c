/* ranks: 2 */
/* 100,000 communicators are alive at once, and a message sent on one is received on no other. */
#include "members.h"

enum { COUNT = 100000, SAMPLE = 37 };

int main(void)
{
    static MPI_Comm comms[COUNT];
    MPI_Init(NULL, NULL);
    int partner = 1 - rank_in(MPI_COMM_WORLD);
    MPI_Group world;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    for (int i = 0; i < COUNT; i++) {
        MPI_Comm parent = i % 3 == 0 ? MPI_COMM_WORLD : comms[i - 1];
        if (i % 100 == 1)
            MPI_Comm_split(parent, 0, 0, &comms[i]);
        else if (i % 100 == 2)
            MPI_Comm_create_group(MPI_COMM_WORLD, world, 0, &comms[i]);
        else
            MPI_Comm_dup(parent, &comms[i]);
    }

    for (int i = 0; i < COUNT; i += SAMPLE)
        MPI_Send(&i, 1, MPI_INT, partner, 0, comms[i]);
    for (int i = (COUNT - 1) / SAMPLE * SAMPLE; i >= 0; i -= SAMPLE) {
        int received;
        MPI_Recv(&received, 1, MPI_INT, partner, 0, comms[i], MPI_STATUS_IGNORE);
        CHECK_EQUAL(received, i);
    }
    for (int i = 0; i < COUNT; i++)
        MPI_Comm_free(&comms[i]);
    MPI_Group_free(&world);
    MPI_Finalize();
}
