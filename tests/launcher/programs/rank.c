/* A rank that does what its arguments say, in order, between MPI_Init and MPI_Finalize.
 * A step that starts with a number and a slash, such as 1/exit=3, is for that rank alone. */
#include "check.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

static int rank, size;

static int attribute(int key)
{
    int *value, found;
    MPI_Comm_get_attr(MPI_COMM_WORLD, key, &value, &found);
    return found ? *value : -1;
}

static void introduce_self(void)
{
    int sum;
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQUAL(sum, size * (size - 1) / 2);
    printf("%d of %d\n", rank, size);
}

static void fork_and_exit(void)
{
    pid_t child = fork();
    if (child == 0)
        exit(0);
    int how;
    CHECK_EQUAL(waitpid(child, &how, 0), child);
    CHECK_EQUAL(how, 0);
}

static void open_session(bool finalize)
{
    MPI_Session session;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    if (finalize)
        MPI_Session_finalize(&session);
}

/* One process on each host of a list, which says hello. A failure is printed. */
static void spawn_on(const char *hosts)
{
    MPI_Info info;
    MPI_Comm children;
    int count = 1;

    for (const char *letter = hosts; *letter; letter++)
        count += *letter == ',';
    MPI_Info_create(&info);
    MPI_Info_set(info, "host", hosts);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    if (MPI_Comm_spawn(program_invocation_name, (char *[]){"hello", NULL}, count, info, 0, MPI_COMM_SELF,
                       &children, MPI_ERRCODES_IGNORE) != MPI_SUCCESS)
        printf("cannot spawn on %s\n", hosts);
    MPI_Info_free(&info);
}

static void take_step(const char *step, char *value)
{
    if (strcmp(step, "hello") == 0)
        introduce_self();
    else if (strcmp(step, "attributes") == 0)
        printf("%d: appnum %d universe %d\n", rank, attribute(MPI_APPNUM), attribute(MPI_UNIVERSE_SIZE));
    else if (strcmp(step, "pid") == 0)
        printf("%d\n", getpid());
    else if (strcmp(step, "print") == 0)
        puts(value);
    else if (strcmp(step, "barrier") == 0)
        MPI_Barrier(MPI_COMM_WORLD);
    else if (strcmp(step, "send") == 0)
        MPI_Send(NULL, 0, MPI_INT, atoi(value), 0, MPI_COMM_WORLD);
    else if (strcmp(step, "receive") == 0)
        MPI_Recv(NULL, 0, MPI_INT, atoi(value), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else if (strcmp(step, "pause") == 0)
        pause();
    else if (strcmp(step, "finalize") == 0)
        MPI_Finalize();
    else if (strcmp(step, "session") == 0)
        open_session(strcmp(value, "closed") == 0);
    else if (strcmp(step, "exit") == 0)
        _exit(atoi(value));
    else if (strcmp(step, "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, atoi(value));
    else if (strcmp(step, "raise") == 0)
        raise(atoi(value));
    else if (strcmp(step, "fork") == 0)
        fork_and_exit();
    else if (strcmp(step, "spawn") == 0)
        spawn_on(value);
    else if (strcmp(step, "system") == 0)
        CHECK_EQUAL(system(value), 0);
    else
        FAIL("there is no step %s", step);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    for (int i = 1; i < argc; i++) {
        char *value;
        long only = strtol(argv[i], &value, 10);
        if (*value == '/' && only != rank)
            continue;
        value += *value == '/';
        const char *step = strsep(&value, "=");
        take_step(step, value ? value : "");
    }

    int finalized;
    MPI_Finalized(&finalized);
    if (!finalized)
        MPI_Finalize();
    return 0;
}
