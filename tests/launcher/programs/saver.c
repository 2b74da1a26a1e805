/* Prints its process id, and waits for SIGTERM or SIGINT. Then it says so, waits until the file "go" exists,
 * and makes the file "saved-RANK". Rank 1 does as the argument says: it may "die" of the signal or "abort" at
 * it. */
#include "check.h"

#include <signal.h>

int main(int argc, char **argv)
{
    int rank, received;
    char name[32];
    sigset_t stops;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const char *fate = argc > 1 && rank == 1 ? argv[1] : "";
    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    if (strcmp(fate, "die") != 0)
        sigprocmask(SIG_BLOCK, &stops, NULL);
    printf("%d\n", getpid());
    while (strcmp(fate, "die") == 0)
        pause();
    sigwait(&stops, &received);
    if (strcmp(fate, "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, 3);

    while (access("go", F_OK) != 0) {
        puts("saving");
        usleep(50 * 1000);
    }
    snprintf(name, sizeof name, "saved-%d", rank);
    CHECK_EQUAL(fclose(fopen(name, "w")), 0);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
