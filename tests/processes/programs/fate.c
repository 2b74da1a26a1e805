/* Spawns one child, whose fate the argument names: leave, fail, wait or outlive. */
#include "../family.h"

#include <signal.h>

int main(int argc, char **argv)
{
    const char *fate = argv[1];
    int parent = getpid();

    if (strcmp(fate, "leave") == 0 && getenv("SPAWNED"))
        return 0;
    setenv("SPAWNED", "yes", 1);
    MPI_Init(&argc, &argv);
    bool is_child = parents() != MPI_COMM_NULL;
    MPI_Comm inter = is_child ? parents() : spawn_self(fate, 1, MPI_COMM_WORLD);

    if (is_child && strcmp(fate, "fail") == 0)
        _exit(9);
    if (is_child && strcmp(fate, "wait") == 0) {
        printf("%d\n", getpid());
        pause();
    }
    MPI_Bcast(&parent, 1, MPI_INT, is_child ? 0 : MPI_ROOT, inter);
    MPI_Comm_disconnect(&inter);
    MPI_Finalize();

    while (is_child && kill(parent, 0) == 0)
        usleep(1000);
    if (is_child)
        puts("still here");
    return 0;
}
