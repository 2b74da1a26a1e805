/* ranks: 3 */
/* labels: call */
/* A client that speaks the protocol by hand, and wrongly, gets a failure for each header, and the servers go
 * on. */
#include "groups.h"

enum { SERVERS = 2, TAG_SHORT = 0, TAG_LONG = 1, TAG_PAYLOAD = 2 };

static MPI_Comm merged;

static dunlin_failure *echo(dunlin_invocation *call)
{
    return dunlin_return(call, VALUES(dunlin_one_sized(call->arguments[0].data, call->arguments[0].count)));
}

static void greet(MPI_Comm bridge)
{
    uint64_t greetings[SERVERS + 1][4], size;
    char catalogue[200];
    MPI_Intercomm_merge(bridge, true, &merged);
    MPI_Allgather((uint64_t[4]){DUNLIN_CALL_PROTOCOL, DUNLIN_CLIENT}, 4, MPI_UINT64_T, greetings, 4,
                  MPI_UINT64_T, merged);
    MPI_Bcast(&size, 1, MPI_UINT64_T, 0, merged);
    CHECK(size < sizeof catalogue);
    MPI_Bcast(catalogue, (int)size, MPI_BYTE, 0, merged);
    CHECK_STRING(catalogue, "s.echo");
    CHECK_STRING(catalogue + 7, "(gather char[]) -> (gather char[])");
}

#define EXCHANGE(header, expected) exchange(header, sizeof(header) - 1, expected)

static void exchange(const char *header, int size, const char *expected)
{
    char answer[1000] = "";
    MPI_Send(header, size, MPI_BYTE, 0, TAG_SHORT, merged);
    MPI_Recv(answer, sizeof answer, MPI_BYTE, 0, TAG_SHORT, merged, MPI_STATUS_IGNORE);
    if (!memmem(answer, sizeof answer, expected, strlen(expected)))
        FAIL("the answer lacks \"%s\"", expected);
}

static void misbehave(void)
{
    const char *unfit = "do not fit the method's signature";
    EXCHANGE("\x0c\0", "cannot be read");
    EXCHANGE("\x0c\7\0\0", "not a valid one");
    EXCHANGE("\x4c\0\0\0\2ok", "not a valid one");
    EXCHANGE("\x0c\0\0\0\x7fok", unfit);
    EXCHANGE("\x0c\0\0\0\1ok", unfit);

    /* It announces a long header, which is empty. */
    MPI_Request request;
    MPI_Isend("", 0, MPI_BYTE, 0, TAG_LONG, merged, &request);
    EXCHANGE("", "cannot be read");
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    /* Its value is in the header, and yet it sends a payload. */
    MPI_Isend("xy", 2, MPI_BYTE, 0, TAG_PAYLOAD, merged, &request);
    EXCHANGE("\x1c\0\0\0"
             "\0\2ok"
             "\1\0\1"
             "\4\0\0\0\0\0\0\0"
             "\3\0\0\0\0\0\0\0",
             unfit);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    /* It asks for the plan of a method without arrays, and is refused without a reason. */
    EXCHANGE("\x24\0\0\0", "\2\xff\xff\xff");

    EXCHANGE("\x0c\0\0\0\5hello", "\5hello");
    EXCHANGE("\x0d\xff\xff\xff\0", "\3\xff\xff\xff");
}

int main(void)
{
    MPI_Init(NULL, NULL);
    groups both = groups_new(1, SERVERS);
    const dunlin_parameter text = {DUNLIN_GATHER, MPI_CHAR, .count = DUNLIN_VARYING};
    const dunlin_method method = {"echo", 1, &text, 1, &text, echo};
    if (both.is_server) {
        CHECK_OK(dunlin_serve(both.bridge, 1, &(dunlin_service){"s", 1, &method, NULL}));
    } else {
        greet(both.bridge);
        misbehave();
        MPI_Comm_free(&merged);
    }
    groups_free(&both);
    MPI_Finalize();
}
