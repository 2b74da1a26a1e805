/* Prints the size of the job, and the connections and kilobytes that this rank holds after a barrier. Before
 * it, "ring" sends to the next rank, "everyone" to all in turn, and "barrier" does nothing. */
#include "check.h"

#include <sys/socket.h>

static long kilobytes(const char *key)
{
    FILE *file = fopen("/proc/self/smaps_rollup", "r");
    char line[256];
    long value = 0;

    CHECK(file);
    while (fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0)
            value = atol(line + strlen(key));
    fclose(file);
    return value;
}

static int count_connections(void)
{
    int count = 0;

    for (int descriptor = 0; descriptor < 4096; descriptor++) {
        struct sockaddr_storage peer = {0};
        count += getpeername(descriptor, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) == 0 &&
                 peer.ss_family != AF_UNIX;
    }
    return count;
}

int main(int argc, char **argv)
{
    int rank, size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int *sent = calloc(size, sizeof(int)), *received = calloc(size, sizeof(int));

    if (strcmp(argv[1], "ring") == 0)
        MPI_Sendrecv(sent, 1, MPI_INT, (rank + 1) % size, 0, received, 1, MPI_INT, (rank + size - 1) % size,
                     0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int step = 1; strcmp(argv[1], "everyone") == 0 && step < size; step++)
        MPI_Sendrecv(sent, 1, MPI_INT, (rank + step) % size, 0, received, 1, MPI_INT,
                     (rank + size - step) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    printf("%d %d %ld\n", size, count_connections(), kilobytes("Anonymous:") + kilobytes("Pss_Shmem:"));
    free(sent);
    free(received);
    MPI_Finalize();
    return 0;
}
