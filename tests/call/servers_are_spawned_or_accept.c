/* ranks: 2 */
/* labels: call */
/* Calls work over an intercommunicator from a spawn, and over one from connect and accept. A method may
 * itself be a client, and pass on the failure of its own call. */
#include "groups.h"

static dunlin_proxy *inner;

static dunlin_failure *halve(dunlin_invocation *call)
{
    int number = *(const int *)call->arguments[0].data;
    if (number % 2)
        return dunlin_fail("%d is odd", number);
    return dunlin_return(call, VALUES(dunlin_one(&(int){number / 2})));
}

static dunlin_failure *pass_on(dunlin_invocation *call)
{
    int answer;
    dunlin_received result = dunlin_into(&answer, 1);
    dunlin_failure *failure = dunlin_call(inner, 0, VALUES(dunlin_one(call->arguments[0].data)), &result);
    return failure ? failure : dunlin_return(call, VALUES(dunlin_one(&answer)));
}

static const dunlin_parameter sum = {.kind = DUNLIN_REDUCE, .type = MPI_INT, .count = 1, .op = MPI_SUM};
static const dunlin_service back = {"back", 1, &(const dunlin_method){"halve", 1, &sum, 1, &sum, halve},
                                    NULL};
static const dunlin_service front = {"front", 1, &(const dunlin_method){"halve", 1, &sum, 1, &sum, pass_on},
                                     NULL};

static void be_the_front(char *program, const char *port)
{
    MPI_Comm children, visitor;
    MPI_Comm_spawn(program, MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, &children,
                   MPI_ERRCODES_IGNORE);
    MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &visitor);
    connection link = connect_to(children, &back);
    inner = link.proxy;
    CHECK_OK(dunlin_serve(visitor, 1, &front));
    CHECK_OK(dunlin_stop(link.client));
    MPI_Comm_disconnect(&visitor);
    MPI_Comm_disconnect(&children);
    MPI_Close_port(port);
}

static void be_the_visitor(const char *port)
{
    MPI_Comm host;
    MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &host);
    connection link = connect_to(host, &front);
    int answer;
    dunlin_received result = dunlin_into(&answer, 1);
    CHECK_FAILURE(dunlin_call(link.proxy, 0, VALUES(dunlin_one(&(int){7})), &result), DUNLIN_METHOD_FAILED,
                  "server 0 in front.halve: server 0 in back.halve: 7 is odd");
    CHECK_OK(dunlin_call(link.proxy, 0, VALUES(dunlin_one(&(int){42})), &result));
    CHECK_EQUAL(answer, 21);
    CHECK_OK(dunlin_stop(link.client));
    MPI_Comm_disconnect(&host);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm parent;
    MPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL) {
        CHECK_OK(dunlin_serve(parent, 1, &back));
        MPI_Comm_disconnect(&parent);
        return MPI_Finalize();
    }
    int rank;
    char port[MPI_MAX_PORT_NAME] = "";
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        MPI_Open_port(MPI_INFO_NULL, port);
    MPI_Bcast(port, sizeof port, MPI_CHAR, 0, MPI_COMM_WORLD);
    if (rank == 0)
        be_the_front(argv[0], port);
    else
        be_the_visitor(port);
    return MPI_Finalize();
}
