/* ranks: 3 24 */
/* More busy senders than a rank polls fastboxes, each overfilling its queue while the receiver is away. */
#include "pattern.h"

enum { MESSAGES = 700, LONGEST = 3000 };

static int length_of(int sender, int index)
{
    return index % 3 ? index % 33 : (sender * 131 + index * 17) % LONGEST;
}

int main(void)
{
    start();
    unsigned char *data = new_pattern(LONGEST, rank);
    if (rank == 0) {
        int *received = calloc(size, sizeof *received);
        for (int i = 0; i < (size - 1) * MESSAGES; i++) {
            MPI_Status status;
            if (i % (size * MESSAGES / 4) == 0)
                usleep(20000);
            MPI_Recv(data, LONGEST, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
            int sender = status.MPI_SOURCE, index = received[sender]++;
            check_status(&status, sender, index, length_of(sender, index));
            check_pattern(data, 0, length_of(sender, index), sender);
        }
        free(received);
    } else {
        for (int index = 0; index < MESSAGES; index++)
            MPI_Send(data, length_of(rank, index), MPI_BYTE, 0, index, WORLD);
    }
    free(data);
    return MPI_Finalize();
}
