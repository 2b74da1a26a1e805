/* Two clients and two servers. The server that the second argument names fails in its first call, and the
 * first argument says what follows:
 *
 *     barrier  the other server waits for it in a barrier; the clients call again, and stop, with
 *              a time limit
 *     array    the same, in a method with a distributed array for a result
 *     choice   the same, where the servers choose their parts of an argument
 *     post     the same, in a call that nobody waits for
 *     retry    as barrier, but the second call has no time limit
 *     stop     the same, with the stop in place of that call
 *     slow     the other server goes on long after the clients have heard of the failure, and all ends well
 *     queue    the same after two unwaited calls that fail, where the clients wait for the later of two more
 *     later    nobody waits for that call; after another the clients wait for a message instead
 *     told     the clients hear of the failure and call again, and then wait for a message */
#include "../groups.h"

enum { STEP, POST, SPREAD, CHOSEN };
enum { LARGE = 100000, LONGER_THAN_PATIENCE = 6 };

static groups both;
static const char *how;
static int failing_server;
static int large[LARGE];

static bool is(const char *name)
{
    return strcmp(how, name) == 0;
}

static dunlin_failure *run(dunlin_invocation *call)
{
    static int calls;
    int failing_call = is("queue") ? 2 : 1;
    if (++calls <= failing_call && call->rank == failing_server)
        return dunlin_fail(calls == failing_call ? "diverged" : "stalled");
    if (is("barrier") || is("array") || is("post") || is("retry") || is("stop"))
        MPI_Barrier(both.own);
    if ((is("slow") || is("queue")) && calls == failing_call) {
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, both.bridge, MPI_STATUS_IGNORE);
        sleep(is("slow") ? LONGER_THAN_PATIENCE : 0);
    }
    return dunlin_return(call, VALUES(call->method == SPREAD ? dunlin_block(&calls, call->rank, 1, 2)
                                                             : dunlin_kept(dunlin_one(large))));
}

static dunlin_failure *choose(void *context, int dimensions, const MPI_Count *shape, int rank, int servers,
                              const dunlin_part **part)
{
    (void)context;
    if (rank == failing_server)
        return dunlin_fail("diverged");
    MPI_Barrier(both.own);
    return dunlin_part_new(dimensions, (dunlin_axis[]){dunlin_even(*shape, rank, servers)}, DUNLIN_ROW_MAJOR,
                           part);
}

static dunlin_failure *call(connection link, int method)
{
    return dunlin_call(link.proxy, method,
                       VALUES(method == CHOSEN ? dunlin_block(large, both.rank, 1, 2) : dunlin_one(large)),
                       NULL);
}

static void print(const char *what, dunlin_failure *list)
{
    for (const dunlin_failure *failure = list; failure; failure = failure->next)
        printf("client %d, %s, cause %d: %s\n", both.rank, what, failure->cause, failure->text);
    fflush(stdout);
    dunlin_failure_free(list);
}

static void meet_stranded_servers(connection link)
{
    if (is("post"))
        CHECK_OK(call(link, POST));
    print("first call", call(link, is("array") ? SPREAD : is("choice") ? CHOSEN : STEP));
    CHECK_OK(dunlin_set_time_limit(link.client, is("retry") || is("stop") ? 0 : 0.01));
    if (!is("stop"))
        print("later call", call(link, STEP));
    print("stop", dunlin_stop(link.client));
}

static void free_slow_server(void)
{
    MPI_Barrier(both.own);
    if (both.rank == 0)
        MPI_Send(NULL, 0, MPI_INT, 1 - failing_server, 0, both.bridge);
}

static void meet_slow_server(connection link)
{
    print("first call", call(link, STEP));
    free_slow_server();
    CHECK_OK(call(link, STEP));
    CHECK_OK(dunlin_stop(link.client));
}

/* The servers skip only the first of the started calls, so only that may say that it has not run. */
static void queue_behind_slow_server(connection link)
{
    CHECK_OK(call(link, POST));
    CHECK_OK(call(link, POST));
    dunlin_pending *first = dunlin_start(link.proxy, STEP, VALUES(dunlin_one(large)));
    dunlin_pending *second = dunlin_start(link.proxy, STEP, VALUES(dunlin_one(large)));
    do
        CHECK(!dunlin_test_for(second, 0.1));
    while (!dunlin_test(first));
    print("first call", dunlin_wait(first, NULL));
    free_slow_server();
    CHECK_OK(dunlin_wait(second, NULL));
    print("stop", dunlin_stop(link.client));
}

static void wait_for_nothing(connection link)
{
    int method = is("later") ? POST : STEP;
    dunlin_failure_free(call(link, method));
    CHECK_OK(call(link, method));
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, both.bridge, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    how = argv[1];
    failing_server = atoi(argv[2]);
    both = groups_new(2, 2);
    const dunlin_parameter numbers = {DUNLIN_GATHER, MPI_INT, .count = LARGE};
    const dunlin_parameter array = {DUNLIN_ARRAY, .type = MPI_INT},
                           chosen = {DUNLIN_ARRAY, MPI_INT, .choose = choose};
    const dunlin_method methods[] = {{"step", 1, &numbers, 1, &numbers, run},
                                     {"post", 1, &numbers, 0, NULL, run},
                                     {"spread", 1, &numbers, 1, &array, run},
                                     {"chosen", 1, &chosen, 1, &array, run}};
    const dunlin_service service = {"solver", LENGTH(methods), methods, NULL};
    if (both.is_server)
        CHECK_OK(dunlin_serve(both.bridge, 1, &service));
    else
        (is("slow")                  ? meet_slow_server
         : is("queue")               ? queue_behind_slow_server
         : is("later") || is("told") ? wait_for_nothing
                                     : meet_stranded_servers)(connect_to(both.bridge, &service));
    groups_free(&both);
    return MPI_Finalize();
}
