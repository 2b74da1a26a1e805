/* The life of a call: its stream, its turn, and its end. */
#include "coll/shm/segment.h"

#include "base/hash.h"
#include "base/memory.h"
#include "coll/shm/fallback.h"

/* A call that outlasts the function that made it. */
typedef struct {
    dn_segment_call call;
    dn_stream stream; /* if it is persistent */
} pending_call;

static void begin(dn_collective *collective)
{
    dn_segment_call *call = dn_container_of(collective, dn_segment_call, collective);
    call->done = collective->shortfall = 0;
    call->arrived = 0;
    call->abandoned = call->finished = false;
    call->fallbacks = NULL;
    call->turn = call->stream->next_turn++;
}

static dn_hook_state advance(dn_collective *collective)
{
    dn_segment_call *call = dn_container_of(collective, dn_segment_call, collective);
    dn_stream *stream = call->stream;
    /* Acquire: another thread may have run the call before this one. */
    if (atomic_load_explicit(&stream->turn, memory_order_acquire) != call->turn)
        return DN_HOOK_IDLE;

    uint64_t round = stream->round;
    bool posted = stream->posted;
    if (!call->finished && !call->job.method.algorithm(call))
        return stream->round != round || stream->posted != posted ? DN_HOOK_MOVED : DN_HOOK_IDLE;
    if (dn_unlikely(call->fallbacks)) {
        call->finished = true;
        if (!dn_fallback_is_sent(call->fallbacks))
            return DN_HOOK_IDLE;
        dn_fallbacks_free(call->fallbacks, stream);
    }
    atomic_store_explicit(&stream->turn, call->turn + 1, memory_order_release);
    return DN_HOOK_DONE;
}

static void destroy(dn_collective *collective)
{
    pending_call *pending = dn_container_of(collective, pending_call, call.collective);
    if (pending->call.job.send.type)
        dn_type_release(pending->call.job.send.type);
    if (pending->call.job.receive.type)
        dn_type_release(pending->call.job.receive.type);
    if (pending->call.stream == &pending->stream)
        dn_team_release(pending->stream.team);
    free(pending);
}

static const dn_collective_kind segment_kind = {begin, advance, destroy};

static void prepare(dn_segment_call *call, const dn_segment_job *job, dn_stream *stream,
                    dn_fingerprint fingerprint)
{
    call->collective.error = MPI_SUCCESS;
    call->collective.fingerprint = fingerprint;
    dn_collective_note_awaited(&call->collective, NULL);
    call->job = *job;
    call->rank = stream->team->rank;
    call->size = stream->team->size;
    call->stream = stream;
}

dn_collective *dn_segment_call_new(const dn_segment_job *job, dn_stream *stream, dn_fingerprint fingerprint)
{
    pending_call *pending = dn_allocate(sizeof *pending);
    prepare(&pending->call, job, stream, fingerprint);
    pending->call.collective.kind = &segment_kind;
    if (job->send.type)
        dn_type_retain(job->send.type);
    if (job->receive.type)
        dn_type_retain(job->receive.type);
    return &pending->call.collective;
}

void dn_segment_call_persist(dn_collective *call)
{
    pending_call *pending = dn_container_of(call, pending_call, call.collective);
    dn_stream *shared = pending->call.stream;
    dn_object_retain(&shared->team->object);
    /* A derived communicator's origin is the hash of (origin, count). Hashing (count, origin) here keeps this
     * stream's rounds apart from those. */
    dn_stream_init(&pending->stream, shared->team, dn_hash_pair(shared->offshoots++, shared->origin));
    pending->call.stream = &pending->stream;
}

int dn_segment_run(const dn_segment_job *job, dn_comm *comm, dn_form form)
{
    if (form.request) {
        dn_collective *pending = dn_segment_call_new(job, dn_segment_stream(comm), comm->coll.fingerprint);
        if (form.persistent)
            dn_segment_call_persist(pending);
        dn_collective_submit(pending, &segment_kind, comm, form);
        return MPI_SUCCESS;
    }
    dn_segment_call call;
    prepare(&call, job, dn_segment_stream(comm), comm->coll.fingerprint);
    return dn_collective_complete(&call.collective, &segment_kind, comm);
}
