/* Completing operations, in every way that MPI has, and checking them. */
#include "stress.h"

operation *operation_new(const actor *actor, const char *name)
{
    operation *result = allocate(sizeof *result);
    *result = (operation){.name = name, .step = actor->step, .request = MPI_REQUEST_NULL};
    return result;
}

void await(actor *actor, MPI_Request *request, MPI_Status *status)
{
    int is_done = 0, way = random_between(&actor->whim, 0, 5);
    while (way == 0 && !is_done)
        MPI_Request_get_status(*request, &is_done, MPI_STATUS_IGNORE);
    while (way == 1 && !is_done)
        MPI_Test(request, &is_done, status);
    if (way != 1)
        MPI_Wait(request, status);
}

void operation_check(operation *it, const MPI_Status *status)
{
    if (status && it->has_status) {
        MPI_Count size;
        MPI_Get_elements_c(status, MPI_BYTE, &size);
        if (status->MPI_SOURCE != it->source || status->MPI_TAG != it->tag || (size_t)size != it->size)
            fail("%s of step %d got source %d, tag %d and %lld bytes, expected %d, %d and %zu", it->name,
                 it->step, status->MPI_SOURCE, status->MPI_TAG, (long long)size, it->source, it->tag,
                 it->size);
    }
    buffer_excuse(&it->received, it->received.count - it->undefined, it->undefined);
    buffer_check(&it->received, it->name, it->step);
    buffer_check(&it->sent, it->name, it->step);
}

void operation_finish(operation *it, const MPI_Status *status)
{
    operation_check(it, status);
    if (it->request != MPI_REQUEST_NULL)
        MPI_Request_free(&it->request);
    buffer_free(&it->sent);
    buffer_free(&it->received);
    free(it->arrays);
    free(it->types);
    free(it);
}

void operation_leave(actor *actor, operation *it)
{
    if (it->request == MPI_REQUEST_NULL) {
        operation_finish(it, NULL);
        return;
    }
    actor->pending = realloc(actor->pending, (actor->pending_count + 1) * sizeof *actor->pending);
    if (!actor->pending)
        fail("the test is out of memory");
    actor->pending[actor->pending_count++] = it;
    come_late(actor, absence_chances);
}

/* Gives how many are complete, which may be none, with their indices and statuses. */
static int complete_some(actor *actor, int count, MPI_Request *requests, int *indices, MPI_Status *statuses)
{
    int done = 0;
    for (int i = 0; i < count; i++)
        indices[i] = i;
    switch (random_between(&actor->whim, 0, 6)) {
    case 0:
        await(actor, requests, statuses);
        return 1;
    case 1:
        MPI_Waitall(count, requests, statuses);
        return count;
    case 2:
        MPI_Testall(count, requests, &done, statuses);
        return done ? count : 0;
    case 3:
        MPI_Waitany(count, requests, indices, statuses);
        return 1;
    case 4:
        MPI_Testany(count, requests, indices, &done, statuses);
        return done;
    case 5:
        MPI_Waitsome(count, requests, &done, indices, statuses);
        return done;
    default:
        MPI_Testsome(count, requests, &done, indices, statuses);
        return done;
    }
}

void operations_settle(actor *actor, int most)
{
    enum { MOST_AT_ONCE = 100 };
    MPI_Request requests[MOST_AT_ONCE];
    MPI_Status statuses[MOST_AT_ONCE];
    int indices[MOST_AT_ONCE];

    while (actor->pending_count > most) {
        int first = random_between(&actor->whim, 0, actor->pending_count - 1);
        int count = actor->pending_count - first < MOST_AT_ONCE ? actor->pending_count - first : MOST_AT_ONCE;
        operation **chosen = actor->pending + first;
        for (int i = 0; i < count; i++)
            requests[i] = chosen[i]->request;

        int done = complete_some(actor, count, requests, indices, statuses);
        for (int i = 0; i < done; i++) {
            chosen[indices[i]]->request = requests[indices[i]];
            operation_finish(chosen[indices[i]], &statuses[i]);
            chosen[indices[i]] = NULL;
        }
        for (int i = count; i-- > 0;)
            if (!chosen[i])
                chosen[i] = actor->pending[--actor->pending_count];
    }
}
