/* Rank 0 gives rank 1 up, as the watch does after an outage that only control messages ran into. Rank 1 knows
 * nothing of it, and the two then exchange a message. Arguments: whether their connection is "open", "new" or
 * stays "cut"; the sender. */
#include "../../p2p/pattern.h"

#include "transport/fabric/connection.h"
#include "transport/job.h"

static void give_up(void)
{
    dn_connection *connection = dn_connection_to(dn_world_peer(1));
    connection->control_block.was_given_up = true;
    dn_connection_end(connection);
}

static void pass(int sender)
{
    int word = rank == sender ? 42 : 0;
    if (rank == sender)
        MPI_Ssend(&word, 1, MPI_INT, next, 0, WORLD);
    else
        MPI_Recv(&word, 1, MPI_INT, sender, 0, WORLD, MPI_STATUS_IGNORE);
    CHECK_EQUAL(word, 42);
}

int main(int count, char **arguments)
{
    CHECK_EQUAL(count, 3);
    start();
    for (int sender = 0; sender < 2 && strcmp(arguments[1], "open") == 0; sender++)
        pass(sender);
    if (rank == 0)
        give_up();
    else if (strcmp(arguments[1], "cut") == 0)
        pause();
    pass(atoi(arguments[2]));
    return MPI_Finalize();
}
