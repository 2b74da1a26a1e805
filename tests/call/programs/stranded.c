/* One client and two servers, of which one fails and so leaves the job without a way on. The argument says
 * how:
 *
 *     barrier  the other server waits for it in a barrier
 *     later    nobody waits for that call; after another the client waits for a message instead
 *     told     the client hears of the failure and calls again, and then waits for a message */
#include "../groups.h"

enum { STEP, POST };

static groups both;
static const char *how;
static int failing_server;

static dunlin_failure *run(dunlin_invocation *call)
{
    static int calls;
    if (calls++ == 0 && call->rank == failing_server)
        return dunlin_fail("diverged");
    if (strcmp(how, "barrier") == 0)
        MPI_Barrier(both.own);
    return dunlin_return(call, VALUES(dunlin_one(&calls)));
}

static void script(dunlin_proxy *proxy)
{
    int method = strcmp(how, "later") == 0 ? POST : STEP;
    dunlin_failure_free(dunlin_call(proxy, method, NULL, NULL));
    CHECK_OK(dunlin_call(proxy, method, NULL, NULL));
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, both.bridge, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    how = argv[1];
    failing_server = atoi(argv[2]);
    both = groups_new(1, 2);
    const dunlin_parameter number = {DUNLIN_GATHER, MPI_INT, .count = 1};
    const dunlin_method methods[] = {{"step", 0, NULL, 1, &number, run}, {"post", 0, NULL, 0, NULL, run}};
    run_script(&both, &(dunlin_service){"solver", LENGTH(methods), methods, NULL}, script);
    return MPI_Finalize();
}
