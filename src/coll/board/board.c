/* The life of a call: its stream, its turn, and its end. */
#include "coll/board/board.h"

#include "base/hash.h"
#include "base/memory.h"
#include "coll/board/detour.h"

/* A call that outlasts the function that made it. */
typedef struct {
    dn_board_call call;
    dn_stream stream; /* if it is persistent */
} pending_call;

static void begin(dn_collective *collective)
{
    dn_board_call *call = dn_container_of(collective, dn_board_call, collective);
    call->done = collective->shortfall = 0;
    call->arrived = 0;
    call->abandoned = call->finished = false;
    call->detours = NULL;
    call->turn = call->stream->next_turn++;
}

static dn_task_state advance(dn_collective *collective)
{
    dn_board_call *call = dn_container_of(collective, dn_board_call, collective);
    dn_stream *stream = call->stream;
    /* Acquire: another thread may have run the call before this one. */
    if (atomic_load_explicit(&stream->turn, memory_order_acquire) != call->turn)
        return DN_TASK_IDLE;

    uint64_t round = stream->round;
    bool posted = stream->posted;
    if (!call->finished && !call->job.method.algorithm(call))
        return stream->round != round || stream->posted != posted ? DN_TASK_MOVED : DN_TASK_IDLE;
    if (dn_unlikely(call->detours)) {
        call->finished = true;
        if (!dn_detour_is_sent(call->detours))
            return DN_TASK_IDLE;
        dn_detours_free(call->detours, stream);
    }
    atomic_store_explicit(&stream->turn, call->turn + 1, memory_order_release);
    return DN_TASK_DONE;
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

static const dn_collective_kind board_kind = {begin, advance, destroy};

static void prepare(dn_board_call *call, const dn_board_job *job, dn_stream *stream,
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

dn_collective *dn_board_call_new(const dn_board_job *job, dn_stream *stream, dn_fingerprint fingerprint)
{
    pending_call *pending = dn_allocate(sizeof *pending);
    prepare(&pending->call, job, stream, fingerprint);
    pending->call.collective.kind = &board_kind;
    if (job->send.type)
        dn_type_retain(job->send.type);
    if (job->receive.type)
        dn_type_retain(job->receive.type);
    return &pending->call.collective;
}

void dn_board_call_persist(dn_collective *call)
{
    pending_call *pending = dn_container_of(call, pending_call, call.collective);
    dn_stream *shared = pending->call.stream;
    dn_object_retain(&shared->team->object);
    /* With the arguments the other way round, it could be the origin of a derived communicator's stream. */
    dn_stream_init(&pending->stream, shared->team, dn_hash_pair(shared->offshoots++, shared->origin));
    pending->call.stream = &pending->stream;
}

int dn_board_run(const dn_board_job *job, dn_comm *comm, dn_form form)
{
    if (form.request) {
        dn_collective *pending = dn_board_call_new(job, dn_board_stream(comm), comm->coll.fingerprint);
        if (form.persistent)
            dn_board_call_persist(pending);
        dn_collective_submit(pending, &board_kind, comm, form);
        return MPI_SUCCESS;
    }
    dn_board_call call;
    prepare(&call, job, dn_board_stream(comm), comm->coll.fingerprint);
    return dn_collective_complete(&call.collective, &board_kind, comm);
}
