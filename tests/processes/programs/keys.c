/* Spawns four children with the info keys and values that its arguments give. Each prints its rank, its host,
 * the variables A and B, and how many processors it may use. If the call fails, the parent prints why. */
#include "../family.h"

#include <sched.h>

static const char *variable(const char *name)
{
    return getenv(name) ? getenv(name) : "-";
}

static MPI_Comm spawn_with(char **pairs)
{
    MPI_Comm children = MPI_COMM_NULL;
    MPI_Info info;
    char text[MPI_MAX_ERROR_STRING];

    MPI_Info_create(&info);
    for (; *pairs; pairs += 2)
        MPI_Info_set(info, pairs[0], pairs[1]);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    int code = MPI_Comm_spawn(program_invocation_name, MPI_ARGV_NULL, 4, info, 0, MPI_COMM_WORLD, &children,
                              MPI_ERRCODES_IGNORE);
    MPI_Info_free(&info);
    if (code != MPI_SUCCESS) {
        CHECK_EQUAL(code, MPI_ERR_SPAWN);
        MPI_Error_string(code, text, &(int){0});
        puts(text);
    }
    return children;
}

int main(int argc, char **argv)
{
    cpu_set_t cpus;

    MPI_Init(&argc, &argv);
    MPI_Comm inter = parents();
    if (inter == MPI_COMM_NULL) {
        inter = spawn_with(argv + 1);
    } else {
        CHECK_EQUAL(sched_getaffinity(0, sizeof cpus, &cpus), 0);
        printf("%d,%s,%s,%s,%d\n", rank_in(inter), variable("HOSTNAME"), variable("A"), variable("B"),
               CPU_COUNT(&cpus));
    }
    if (inter != MPI_COMM_NULL)
        MPI_Comm_disconnect(&inter);
    return MPI_Finalize();
}
