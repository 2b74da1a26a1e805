/* Spawns two children and disconnects from them. Then the argument says how one fails: by "exit", "abort" or
 * "kill"; or as a "grandchild" that is still connected to it; or while a "merged" communicator remains. The
 * parent outlives both children, and says so. */
#include "../family.h"

#include <signal.h>

static void be_child(const char *fate)
{
    if (rank_in(MPI_COMM_WORLD) == 0)
        pause();
    else if (strcmp(fate, "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, 9);
    else if (strcmp(fate, "kill") == 0)
        raise(SIGKILL);
    else if (strcmp(fate, "grandchild") == 0)
        MPI_Barrier(spawn_self("at once", 1, MPI_COMM_SELF));
    _exit(9);
}

int main(int argc, char **argv)
{
    const char *fate = argv[1];
    int children[2];

    MPI_Init(&argc, &argv);
    if (strcmp(fate, "at once") == 0)
        _exit(9);
    bool is_child = parents() != MPI_COMM_NULL;
    MPI_Comm inter = is_child ? parents() : spawn_self(fate, 2, MPI_COMM_WORLD);
    MPI_Comm merged = check_merged(inter, is_child, 3);

    MPI_Gather(&(int){getpid()}, 1, MPI_INT, children, 1, MPI_INT, is_child ? 0 : MPI_ROOT, inter);
    MPI_Comm_disconnect(&inter);
    if (strcmp(fate, "merged") != 0)
        MPI_Comm_disconnect(&merged);
    if (is_child)
        be_child(fate);
    while (merged != MPI_COMM_NULL || kill(children[0], 0) == 0 || kill(children[1], 0) == 0)
        usleep(1000);

    MPI_Barrier(MPI_COMM_WORLD);
    puts("still here");
    return MPI_Finalize();
}
