/* ranks: 1 */
/* labels: threads */
#include <pthread.h>

#include "pattern.h"

typedef struct {
    int queries, frees, cancels, verdict;
} record;

static int query(void *state, MPI_Status *status)
{
    record *calls = state;
    calls->queries++;
    MPI_Status_set_source(status, 3);
    MPI_Status_set_tag(status, 4);
    MPI_Status_set_elements(status, MPI_BYTE, 5);
    MPI_Status_set_cancelled(status, 0);
    return calls->verdict;
}

static int release(void *state)
{
    ((record *)state)->frees++;
    return MPI_SUCCESS;
}

static int cancel(void *state, int complete)
{
    ((record *)state)->cancels += complete ? 10 : 1;
    return MPI_SUCCESS;
}

static void *complete_later(void *request)
{
    usleep(30000);
    MPI_Grequest_complete(*(MPI_Request *)request);
    return NULL;
}

int main(void)
{
    start_at_level(MPI_THREAD_MULTIPLE);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    record calls = {0};
    MPI_Request request;
    MPI_Status status;
    pthread_t thread;
    int source, tag;

    MPI_Grequest_start(query, release, cancel, &calls, &request);
    MPI_Cancel(&request);
    pthread_create(&thread, NULL, complete_later, &(MPI_Request){request});
    MPI_Wait(&request, &status);
    pthread_join(thread, NULL);
    MPI_Status_get_source(&status, &source);
    MPI_Status_get_tag(&status, &tag);
    CHECK(source == 3 && tag == 4);
    check_status(&status, 3, 4, 5);
    CHECK(calls.queries == 1 && calls.frees == 1 && calls.cancels == 1);

    MPI_Grequest_start(query, release, cancel, &calls, &request);
    MPI_Request copy = request;
    MPI_Request_free(&request);
    CHECK_EQUAL(calls.frees, 1);
    MPI_Grequest_complete(copy);
    CHECK(calls.queries == 1 && calls.frees == 2);

    calls.verdict = MPI_ERR_IO;
    MPI_Grequest_start(query, release, cancel, &calls, &request);
    MPI_Grequest_complete(request);
    CHECK_ERROR(MPI_Wait(&request, &status), MPI_ERR_IO);
    CHECK_EQUAL(calls.frees, 3);
    return MPI_Finalize();
}
