/* p2p/wait.c: waiting for and testing one, all, any or some of the user's requests. */
#include "base/status.h"
#include "p2p/protocol.h"

static inline bool is_active(const dn_request *request)
{
    return request && request->active;
}

/* Whoever asks will poll for it, though another thread may have started it. */
static inline bool is_pending(const dn_request *request)
{
    if (!is_active(request) || dn_request_is_complete(request))
        return false;
    if (dn_is_threaded())
        dn_vci_adopt(request->home);
    return true;
}

int dn_requests_count_pending(int count, dn_request *const *requests)
{
    int pending = 0;
    for (int index = 0; index < count; index++)
        pending += is_pending(requests[index]);
    return pending;
}

/* That of the first one that is pending, which `*awaited` becomes. */
static DN_NOINLINE dn_wait_reason reason_of(int count, dn_request *const *requests, bool ends_with_any,
                                            dn_request **awaited)
{
    for (int index = 0; index < count; index++) {
        if (!is_pending(requests[index]))
            continue;
        dn_wait_reason reason = dn_request_reason(*awaited = requests[index]);
        reason.ends_with_any = ends_with_any;
        reason.request_count = count - index;
        reason.requests = requests + index;
        return reason;
    }
    return (dn_wait_reason){0};
}

static void set_empty(MPI_Status *status)
{
    dn_status_set(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0);
    if (status)
        status->MPI_ERROR = MPI_SUCCESS;
}

DN_INLINE int report(dn_request *request, MPI_Status *status)
{
    if (dn_unlikely(request->kind->query))
        return dn_request_blame(request, request->kind->query(request, status));
    if (status) {
        int kept = status->MPI_ERROR;
        *status = request->status;
        status->MPI_ERROR = kept;
    }
    return dn_likely(!request->error) ? MPI_SUCCESS : dn_request_blame(request, dn_request_outcome(request));
}

/* Of a request that is not pending. */
DN_INLINE int finish(dn_test_mode mode, dn_request **place, MPI_Status *status)
{
    dn_request *request = *place;
    if (dn_unlikely(!is_active(request))) {
        set_empty(status);
        return MPI_SUCCESS;
    }
    if (dn_unlikely(dn_observer.collected))
        dn_observer.collected(request, true);
    int code = report(request, status);
    if (mode == DN_LOOK)
        return code;
    if (dn_unlikely(request->kind->start)) {
        request->active = false;
        return code;
    }
    *place = NULL;
    int verdict = dn_request_strip(request);
    dn_request_send_home(request);
    return code != MPI_SUCCESS ? code : verdict;
}

/* The statuses of a call that finishes several requests. Their error fields are written even when none fails:
 * the standard does not ask for that, but programs read them, since other MPIs do it. */
typedef struct {
    MPI_Status *statuses;
    int count;
    char *first_failure;
} tally;

static DN_COLD char *describe_failure(int index)
{
    dn_error_record(MPI_ERR_IN_STATUS, "request %d failed: %s", index, dn_error_detail());
    return dn_duplicate_text(dn_error_detail());
}

DN_INLINE void finish_into(tally *tally, dn_test_mode mode, dn_request **requests, int index)
{
    MPI_Status *status = tally->statuses ? &tally->statuses[tally->count] : NULL;
    int code = finish(mode, &requests[index], status);
    if (status)
        status->MPI_ERROR = code;
    if (dn_unlikely(code != MPI_SUCCESS) && !tally->first_failure)
        tally->first_failure = describe_failure(index);
    tally->count++;
}

DN_INLINE int verdict_of(tally *tally)
{
    if (dn_likely(!tally->first_failure))
        return MPI_SUCCESS;
    dn_error_record(MPI_ERR_IN_STATUS, "%s", tally->first_failure);
    free(tally->first_failure);
    return MPI_ERR_IN_STATUS;
}

/* The index of the first complete request; or `count` when all the active ones are pending; or MPI_UNDEFINED
 * when none is active. */
static int first_complete(int count, dn_request **requests)
{
    int found = MPI_UNDEFINED;
    for (int index = 0; index < count; index++) {
        if (!is_active(requests[index]))
            continue;
        if (!is_pending(requests[index]))
            return index;
        found = count;
    }
    return found;
}

static int finish_any(dn_test_mode mode, dn_request **requests, int index, MPI_Status *status)
{
    dn_request *none = NULL;
    return finish(mode, index == MPI_UNDEFINED ? &none : &requests[index], status);
}

static int finish_some(dn_test_mode mode, int count, dn_request **requests, int *done, int *indices,
                       MPI_Status *statuses)
{
    tally tally = {.statuses = statuses};
    bool any_active = false;
    for (int index = 0; index < count; index++) {
        if (!is_active(requests[index]))
            continue;
        any_active = true;
        if (dn_request_is_complete(requests[index])) {
            indices[tally.count] = index;
            finish_into(&tally, mode, requests, index);
        }
    }
    *done = any_active ? tally.count : MPI_UNDEFINED;
    return verdict_of(&tally);
}

/* A wait that fails ends the request that it was for, which then has the error. */
static DN_NOINLINE void await_first(int count, dn_request **requests)
{
    dn_request *awaited = NULL;
    int code = dn_wait_for(reason_of(count, requests, false, &awaited), !is_pending(*requests));
    if (dn_unlikely(code != MPI_SUCCESS))
        dn_request_give_up(awaited, code);
}

/* The place of a pending request whose peer has died, or else 0. */
static DN_COLD int first_doomed(int count, dn_request **requests)
{
    for (int index = 0; index < count; index++) {
        dn_wait_reason reason =
            is_pending(requests[index]) ? dn_request_reason(requests[index]) : (dn_wait_reason){0};
        if (dn_reason_has_dead_peer(&reason))
            return index;
    }
    return 0;
}

static dn_wait_reason reason_of_any(int count, dn_request **requests, bool has_slept, dn_request **awaited)
{
    int first = has_slept ? first_doomed(count, requests) : 0;
    return reason_of(count - first, requests + first, true, awaited);
}

/* Gives what first_complete does. */
static int await_any(int count, dn_request **requests)
{
    dn_request *awaited = NULL;
    int first;
    for (dn_waiter waiter = {0}; (first = first_complete(count, requests)) == count;)
        if (!dn_wait_once(reason_of_any(count, requests, waiter.nap, &awaited), &waiter))
            dn_request_give_up(awaited, dn_waiter_outcome(&waiter));
    return first;
}

int dn_wait(dn_request **request, MPI_Status *status)
{
    dn_progress_now_and_then();
    if (is_pending(*request))
        await_first(1, request);
    return finish(DN_COLLECT, request, status);
}

int dn_wait_all(int count, dn_request **requests, MPI_Status *statuses)
{
    tally tally = {.statuses = statuses};
    dn_progress_now_and_then();
    for (int index = 0; index < count; index++) {
        if (is_pending(requests[index]))
            await_first(count - index, requests + index);
        finish_into(&tally, DN_COLLECT, requests, index);
    }
    return verdict_of(&tally);
}

int dn_wait_any(int count, dn_request **requests, int *index, MPI_Status *status)
{
    dn_progress_now_and_then();
    *index = await_any(count, requests);
    return finish_any(DN_COLLECT, requests, *index, status);
}

int dn_wait_some(int count, dn_request **requests, int *done, int *indices, MPI_Status *statuses)
{
    dn_sources_flush();
    dn_progress_briefly(); /* or a request that is always complete could starve the rest */
    await_any(count, requests);
    return finish_some(DN_COLLECT, count, requests, done, indices, statuses);
}

int dn_test(dn_test_mode mode, dn_request **request, int *flag, MPI_Status *status)
{
    dn_sources_flush();
    if (is_pending(*request))
        dn_progress_poll();
    *flag = !is_pending(*request);
    return *flag ? finish(mode, request, status) : MPI_SUCCESS;
}

int dn_test_all(dn_test_mode mode, int count, dn_request **requests, int *flag, MPI_Status *statuses)
{
    dn_sources_flush();
    *flag = false;
    bool polled = false;
    for (int index = 0; index < count; index++) {
        if (!polled && is_pending(requests[index])) {
            dn_progress_poll();
            polled = true;
        }
        if (is_pending(requests[index]))
            return MPI_SUCCESS;
    }
    *flag = true;
    tally tally = {.statuses = statuses};
    for (int index = 0; index < count; index++)
        finish_into(&tally, mode, requests, index);
    return verdict_of(&tally);
}

int dn_test_any(dn_test_mode mode, int count, dn_request **requests, int *index, int *flag,
                MPI_Status *status)
{
    dn_sources_flush();
    int first = first_complete(count, requests);
    if (first == count || mode == DN_LOOK) {
        dn_progress_poll();
        first = first_complete(count, requests);
    }
    *flag = first != count;
    *index = *flag ? first : MPI_UNDEFINED;
    return *flag ? finish_any(mode, requests, first, status) : MPI_SUCCESS;
}

int dn_test_some(dn_test_mode mode, int count, dn_request **requests, int *done, int *indices,
                 MPI_Status *statuses)
{
    dn_progress_poll();
    return finish_some(mode, count, requests, done, indices, statuses);
}
