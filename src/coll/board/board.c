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

static void destroy_state(dn_comm *comm)
{
    dn_team_release(comm->coll.state->stream.team);
    free(comm->coll.state);
    comm->coll.state = NULL;
}

DN_COLD void dn_board_make_state(dn_comm *comm)
{
    comm->coll.state = dn_allocate(sizeof *comm->coll.state);
    comm->coll.destroy = destroy_state;
    dn_stream_init(&comm->coll.state->stream, dn_team_new(comm), dn_hash(comm->context));
}

static void begin(dn_collective *collective)
{
    dn_board_call *call = dn_container_of(collective, dn_board_call, collective);
    call->done = 0;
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

static void prepare(dn_board_call *call, const dn_board_job *job, dn_comm *comm)
{
    call->collective.error = MPI_SUCCESS;
    call->collective.fingerprint = comm->coll.fingerprint;
    dn_collective_note_awaited(&call->collective, NULL);
    call->job = *job;
    call->rank = comm->rank;
    call->size = comm->size;
    call->stream = dn_board_stream(comm);
}

static void submit(const dn_board_job *job, dn_comm *comm, dn_form form)
{
    pending_call *pending = dn_allocate(sizeof *pending);
    prepare(&pending->call, job, comm);
    if (job->send.type)
        dn_type_retain(job->send.type);
    if (job->receive.type)
        dn_type_retain(job->receive.type);
    if (form.persistent) {
        const dn_stream *shared = pending->call.stream;
        dn_object_retain(&shared->team->object);
        dn_stream_init(&pending->stream, shared->team, dn_hash_pair(shared->origin, comm->coll.sequence++));
        pending->call.stream = &pending->stream;
    }
    dn_collective_submit(&pending->call.collective, &board_kind, comm, form);
}

int dn_board_run(const dn_board_job *job, dn_comm *comm, dn_form form)
{
    if (form.request) {
        submit(job, comm, form);
        return MPI_SUCCESS;
    }
    dn_board_call call;
    prepare(&call, job, comm);
    return dn_collective_complete(&call.collective, &board_kind, comm);
}
