/* ranks: 5 */
/* labels: call */
/* An argument may lie in the library's memory for a result of the same call, even if that memory must grow.
 */
#include "groups.h"

enum { SERVERS = 4, FIRST = 1900, SECOND = 2000 };

/* MPI may read a send's memory at any time until the wait for it. */
static const int *being_sent;

int MPI_Isend_c(const void *buf, MPI_Count count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
                MPI_Request *request)
{
    if (count == SERVERS * FIRST * sizeof(int))
        being_sent = buf;
    return PMPI_Isend_c(buf, count, datatype, dest, tag, comm, request);
}

int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    for (int i = 0; being_sent && i < SERVERS * FIRST; i++)
        CHECK_EQUAL(being_sent[i], i % FIRST + 1);
    being_sent = NULL;
    return PMPI_Wait(request, status);
}

static dunlin_failure *count_up(dunlin_invocation *call)
{
    const dunlin_received *got = call->arguments;
    for (MPI_Count i = 0; i < got->count; i++)
        CHECK_EQUAL(((const int *)got->data)[i], i % FIRST + 1);
    int numbers[SECOND];
    for (int i = 0; i < SECOND; i++)
        numbers[i] = i + 1;
    return dunlin_return(call, VALUES(dunlin_one(numbers)));
}

static void pass_result_back(dunlin_proxy *proxy)
{
    dunlin_received result = {0};
    for (int method = 0; method < 2; method++)
        CHECK_OK(dunlin_call(proxy, method, VALUES(dunlin_one_sized(result.data, result.count)), &result));
    for (int i = 0; i < SERVERS * SECOND; i++)
        CHECK_EQUAL(((const int *)result.data)[i], i % SECOND + 1);
    dunlin_received_free(&result);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    groups both = groups_new(1, SERVERS);
    const dunlin_parameter any = {DUNLIN_GATHER, MPI_INT, .count = DUNLIN_VARYING},
                           first = {DUNLIN_GATHER, MPI_INT, .count = FIRST},
                           second = {DUNLIN_GATHER, MPI_INT, .count = SECOND};
    const dunlin_method methods[] = {{"first", 1, &any, 1, &first, count_up},
                                     {"second", 1, &any, 1, &second, count_up}};
    run_script(&both, &(dunlin_service){"s", LENGTH(methods), methods, NULL}, pass_result_back);
    groups_free(&both);
    MPI_Finalize();
}
