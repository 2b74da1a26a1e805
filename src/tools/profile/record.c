/* tools/profile/record.c: timing this rank's calls and its waits. */
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/lock.h"
#include "base/memory.h"
#include "p2p/p2p.h"
#include "tools/profile/profile.h"
#include "tools/profile/tally.h"

enum { NOBODY = -1 };

static dn_lock lock; /* for all of these */
static size_t most_spans;
static dn_tally tally; /* with a peer for each rank of the job */
static int64_t start;

/* The outermost call that this thread is in. */
static _Thread_local struct {
    int depth, site, thread;
    int awaited; /* the rank that its waiting is put down to */
    int64_t start, last_pause, waiting, bytes;
} call;

/* ---- Calls ---- */

/* The checking mode numbers callers too, so some of the sites may stay unused. */
static int site_of(const dn_caller *caller)
{
    int64_t *count = &tally.summary.site_count;
    if (caller->number >= *count) {
        tally.sites = dn_reallocate(tally.sites, ((size_t)caller->number + 1) * sizeof *tally.sites);
        while (*count <= caller->number)
            tally.sites[(*count)++] = (dn_site_tally){0};
    }
    if (!*tally.sites[caller->number].origin.function)
        tally.sites[caller->number].origin = caller->origin;
    return caller->number;
}

void dn_profile_enter(const char *function, const void *return_address)
{
    if (call.depth++ > 0)
        return;
    call.awaited = NOBODY;
    call.waiting = call.bytes = 0;
    const dn_caller *caller = dn_caller_at(function, return_address);
    dn_lock_acquire(&lock);
    call.site = dn_profiling ? site_of(caller) : 0;
    dn_lock_release(&lock);
    call.start = dn_now();
}

/* A full trace keeps its longer spans, so that it covers the whole run. */
static void add_span(dn_span span)
{
    dn_summary *summary = &tally.summary;
    while ((size_t)summary->span_count == most_spans && span.time >= summary->shortest_span) {
        summary->shortest_span += summary->shortest_span / 4 + 100;
        summary->span_count = 0;
        for (size_t i = 0; i < most_spans; i++)
            if (tally.spans[i].time >= summary->shortest_span)
                tally.spans[summary->span_count++] = tally.spans[i];
    }
    if (span.time >= summary->shortest_span)
        tally.spans[summary->span_count++] = span;
}

void dn_profile_leave(void)
{
    if (call.depth == 0 || --call.depth > 0)
        return;
    int64_t time = dn_now() - call.start;
    dn_lock_acquire(&lock);
    if (dn_profiling) {
        dn_cost *cost = &tally.sites[call.site].cost;
        *cost = (dn_cost){cost->calls + 1, cost->bytes + call.bytes, cost->time + time,
                          cost->waiting + call.waiting};
        if (most_spans && !call.thread)
            call.thread = gettid();
        if (most_spans)
            add_span((dn_span){call.start - start, time, call.waiting, call.bytes, call.site, call.thread});
    }
    dn_lock_release(&lock);
}

/* ---- Data ---- */

static int rank_of(const dn_peer *peer)
{
    return peer && peer->job == dn_this_peer->job ? dn_name_rank(peer->name) : NOBODY;
}

static int rank_in_job(const dn_comm *comm, int rank)
{
    return comm && rank >= 0 && rank < comm->peer_count ? rank_of(dn_comm_peer(comm, rank)) : NOBODY;
}

/* A size that has overflowed is that of a call which is about to fail. */
static void count_message(int64_t bytes, int rank, bool is_fetched)
{
    if (bytes < 0)
        return;
    call.bytes += bytes;
    dn_lock_acquire(&lock);
    tally.summary.sizes[bytes ? 64 - __builtin_clzll((uint64_t)bytes) : 0]++;
    if (rank != NOBODY && dn_profiling) {
        tally.peers[rank].messages++;
        *(is_fetched ? &tally.peers[rank].fetched : &tally.peers[rank].sent) += bytes;
    }
    dn_lock_release(&lock);
}

static void count_transfer(const dn_comm *comm, int rank, const dn_buffer *data, bool is_fetched)
{
    if (rank != MPI_PROC_NULL && data->type)
        count_message((int64_t)dn_buffer_size(data), call.awaited = rank_in_job(comm, rank), is_fetched);
}

void dn_profile_send(const dn_comm *comm, int rank, const dn_buffer *data)
{
    count_transfer(comm, rank, data, false);
}

void dn_profile_fetch(const dn_comm *comm, int rank, const dn_buffer *data)
{
    count_transfer(comm, rank, data, true);
}

void dn_profile_source(const dn_comm *comm, int rank)
{
    call.awaited = rank_in_job(comm, rank);
}

void dn_profile_start_requests(int count, dn_request *const *requests)
{
    for (int i = 0; i < count; i++)
        if (requests[i] && requests[i]->kind == &dn_persistent_send && requests[i]->peer)
            count_message((int64_t)dn_buffer_size(&requests[i]->buffer), rank_of(requests[i]->peer), false);
}

/* Of a collective's two buffers, the first that this rank uses counts. */
void dn_profile_data(const dn_buffer *data)
{
    if (data->type && !call.bytes && data->count > 0)
        count_message((int64_t)dn_buffer_size(data), NOBODY, false);
}

void dn_profile_parts(const dn_parts *parts, int count)
{
    int64_t bytes = 0;
    for (int i = 0; i < count && (parts->type || parts->types); i++) {
        const dn_type *type = parts->types ? parts->types[i] : parts->type;
        bytes += type ? dn_integer(parts->counts, i) * type->size : 0;
    }
    if (bytes && !call.bytes)
        count_message(bytes, NOBODY, false);
}

/* ---- Waits ---- */

static int rank_awaited(const dn_wait_reason *reason)
{
    if (reason->peer || reason->kind != DN_REASON_SENDER)
        return rank_of(reason->peer);
    dn_comm *comm = dn_comm_find(reason->envelope.context);
    int rank = rank_in_job(comm, reason->envelope.source);
    if (comm)
        dn_comm_release(comm);
    return rank;
}

/* The looks between the pauses of one wait are waiting too. A test that found nothing has no waiter. */
static void note_pause(const dn_waiter *waiter, int64_t began)
{
    if (call.depth == 0)
        return;
    if (waiter && waiter->reason && waiter->reason->kind != DN_REASON_UNKNOWN)
        call.awaited = rank_awaited(waiter->reason);
    int64_t now = dn_now();
    int64_t time = now - (!waiter ? call.start + call.waiting : waiter->rounds > 1 ? call.last_pause : began);
    call.last_pause = now;
    call.waiting += time;
    dn_lock_acquire(&lock);
    if (call.awaited != NOBODY && dn_profiling)
        tally.peers[call.awaited].waiting += time;
    dn_lock_release(&lock);
}

/* ---- Start and end ---- */

void dn_record_start(size_t spans)
{
    struct timespec wall;
    clock_gettime(CLOCK_REALTIME, &wall);
    start = dn_now();
    most_spans = spans;
    tally.summary.start = wall.tv_sec * DN_SECOND + wall.tv_nsec;
    tally.peers = dn_new(dn_peer_tally, dn_this_job->size);
    tally.spans = dn_new(dn_span, spans);
    gethostname(tally.summary.host, sizeof tally.summary.host - 1);
    dn_observer.paused = note_pause;
    dn_profiling = dn_observing = true;
}

dn_tally dn_record_stop(void)
{
    dn_lock_acquire(&lock);
    dn_profiling = false;
    dn_tally result = tally;
    dn_lock_release(&lock);

    result.summary.time = dn_now() - start;
    for (int rank = 0; rank < dn_this_job->size; rank++) {
        dn_peer_tally peer = result.peers[rank];
        peer.rank = rank;
        if (peer.messages || peer.waiting)
            result.peers[result.summary.peer_count++] = peer;
    }
    return result;
}
