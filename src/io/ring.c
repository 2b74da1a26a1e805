/* io/ring.c: the steps of a two-phase transfer.
 *
 * A frame's bytes, marks and stops are handed on by a release and an acquire of one of its counters: from the
 * visitors of a write to its writer by `visitors`, from a loader to the visitors by `loaded`, and to the
 * users of the next frame in that place by `laps`. */
#include "io/ring.h"

#include "io/file.h"
#include "io/mirror.h"
#include "p2p/active_message.h"

/* What a passage needs to know of one frame. */
typedef struct {
    uint64_t number;
    dn_count position;
    dn_frame_state *state;
    char *bytes;
    _Atomic uint64_t *marks;
} ring_frame;

static dn_ring *ring_of(const dn_passage *passage)
{
    return &passage->transfer->file->commons->ring;
}

static ring_frame frame_of(const dn_passage *passage, uint64_t number)
{
    dn_ring *ring = ring_of(passage);
    dn_count index = passage->low / DN_FRAME_BYTES + (dn_count)(number - passage->first);
    size_t place = number % DN_RING_FRAMES;
    return (ring_frame){number, index * DN_FRAME_BYTES, &ring->states[place], ring->bytes[place],
                        ring->marks[place]};
}

static dn_mirror mirror_of(const dn_passage *passage, const ring_frame *frame)
{
    return (dn_mirror){passage->transfer->file, frame->bytes, frame->position, DN_FRAME_BYTES};
}

static bool has_its_place(const ring_frame *frame)
{
    return atomic_load_explicit(&frame->state->laps, memory_order_acquire) == frame->number / DN_RING_FRAMES;
}

static void wake_all(const dn_passage *passage)
{
    const dn_comm *comm = passage->transfer->file->comm;
    for (int rank = 0; rank < comm->size; rank++)
        dn_control_message_wake(dn_comm_peer(comm, rank));
}

static void vacate(const dn_passage *passage, const ring_frame *frame)
{
    atomic_store_explicit(&frame->state->visitors, 0, memory_order_relaxed);
    atomic_fetch_add_explicit(&frame->state->laps, 1, memory_order_release);
    wake_all(passage);
}

static void note_stop(dn_passage *passage, const ring_frame *frame)
{
    dn_stop stop = frame->state->stops[passage->transfer->direction];
    if (stop.position < passage->stop.position)
        passage->stop = stop;
}

/* Copies this rank's bytes that lie before `limit`, and gives them. */
static dn_stretch copy_pieces(dn_passage *passage, const ring_frame *frame, dn_count limit)
{
    const dn_transfer *transfer = passage->transfer;
    dn_stretch part = {passage->offset, dn_min(passage->offset + DN_FRAME_BYTES, transfer->stretch.end)};
    part.end = passage->offset = dn_view_search(&transfer->file->view, part, limit);
    return dn_transfer_copy(transfer, part, frame->bytes, frame->position);
}

/* True for the last of the ranks. */
static bool end_visit(dn_passage *passage, const ring_frame *frame)
{
    passage->visited++;
    int visitors = atomic_fetch_add_explicit(&frame->state->visitors, 1, memory_order_acq_rel) + 1;
    return visitors == passage->transfer->file->comm->size;
}

/* ---- Marks. ---- */

/* Marks that are gathered for one word, since changing a word that other ranks share is costly. */
typedef struct {
    _Atomic uint64_t *word;
    uint64_t bits;
} pending_marks;

/* Hands in what is pending, if `word` is another one. */
static void move_on(pending_marks *pending, _Atomic uint64_t *word)
{
    if (word == pending->word)
        return;
    if (pending->bits != 0)
        atomic_fetch_or_explicit(pending->word, pending->bits, memory_order_relaxed);
    *pending = (pending_marks){word, 0};
}

DN_INLINE void mark_run(_Atomic uint64_t *marks, pending_marks *pending, size_t at, size_t end)
{
    while (at < end) {
        size_t count = dn_min(end - at, 64 - at % 64);
        if (count == 64) {
            atomic_store_explicit(&marks[at / 64], UINT64_MAX, memory_order_relaxed);
        } else {
            move_on(pending, &marks[at / 64]);
            pending->bits |= ((UINT64_C(1) << count) - 1) << at % 64;
        }
        at += count;
    }
}

static void mark(const ring_frame *frame, const dn_view *view, dn_stretch part)
{
    pending_marks pending = {0};
    _Atomic uint64_t *marks = frame->marks;
    dn_count origin = view->displacement - frame->position;
    dn_runs runs;
    dn_view_runs(view, part, &runs);
    for (dn_run run; dn_runs_next(&runs, &run);) {
        size_t at = (size_t)(origin + run.displacement);
        mark_run(marks, &pending, at, at + (size_t)run.length);
    }
    move_on(&pending, NULL);
}

static dn_count find(const void *marks, dn_count at, bool marked)
{
    const _Atomic uint64_t *words = marks;
    uint64_t flip = marked ? 0 : UINT64_MAX, wanted = UINT64_MAX << at % 64;
    for (size_t i = (size_t)at / 64; i < DN_FRAME_MARK_WORDS; i++, wanted = UINT64_MAX) {
        uint64_t found = (atomic_load_explicit(&words[i], memory_order_relaxed) ^ flip) & wanted;
        if (found)
            return (dn_count)i * 64 + __builtin_ctzll(found);
    }
    return DN_FRAME_BYTES;
}

/* ---- Writing. ---- */

static bool confirm(dn_passage *passage)
{
    ring_frame frame = frame_of(passage, passage->confirmed);
    if (passage->confirmed == passage->visited || has_its_place(&frame))
        return false;
    note_stop(passage, &frame);
    passage->confirmed++;
    return true;
}

static bool fill(dn_passage *passage)
{
    ring_frame frame = frame_of(passage, passage->visited);
    if (frame.number == passage->end || frame.number == passage->confirmed + DN_RING_FRAMES ||
        !has_its_place(&frame))
        return false;
    mark(&frame, &passage->transfer->file->view,
         copy_pieces(passage, &frame, frame.position + DN_FRAME_BYTES));
    if (end_visit(passage, &frame))
        wake_all(passage);
    return true;
}

static void store(const dn_passage *passage, const ring_frame *frame)
{
    frame->state->stops[DN_WRITE] = dn_mirror_store(mirror_of(passage, frame), frame->marks, find);
    for (int i = 0; i < DN_FRAME_MARK_WORDS; i++)
        atomic_store_explicit(&frame->marks[i], 0, memory_order_relaxed);
    vacate(passage, frame);
}

/* ---- Reading. ---- */

static bool drain(dn_passage *passage)
{
    ring_frame frame = frame_of(passage, passage->visited);
    if (atomic_load_explicit(&frame.state->loaded, memory_order_acquire) != frame.number + 1)
        return false;
    note_stop(passage, &frame);
    copy_pieces(passage, &frame, dn_min(frame.position + DN_FRAME_BYTES, passage->stop.position));
    if (end_visit(passage, &frame))
        vacate(passage, &frame);
    return true;
}

static void load(const dn_passage *passage, const ring_frame *frame)
{
    frame->state->stops[DN_READ] = dn_mirror_load(mirror_of(passage, frame), passage->low, passage->high);
    atomic_store_explicit(&frame->state->loaded, frame->number + 1, memory_order_release);
    wake_all(passage);
}

/* ---- Both. ---- */

/* Makes the system calls of the next frame, if it is ready for them. */
static bool serve(const dn_passage *passage)
{
    _Atomic uint64_t *claimed = &ring_of(passage)->claimed;
    uint64_t number = atomic_load_explicit(claimed, memory_order_relaxed);
    ring_frame frame = frame_of(passage, number);
    bool writing = passage->transfer->direction == DN_WRITE;
    if (number >= passage->end || !has_its_place(&frame))
        return false;
    if (writing && atomic_load_explicit(&frame.state->visitors, memory_order_acquire) <
                       passage->transfer->file->comm->size)
        return false;
    if (atomic_compare_exchange_strong(claimed, &number, number + 1))
        (writing ? store : load)(passage, &frame);
    return true;
}

dn_passage dn_passage_start(dn_transfer *transfer, dn_count low, dn_count high)
{
    uint64_t first = transfer->file->frames_used;
    uint64_t end = first + (uint64_t)((high - 1) / DN_FRAME_BYTES - low / DN_FRAME_BYTES + 1);
    transfer->file->frames_used = end;
    return (dn_passage){transfer, low, high, first, end, first, first, transfer->stretch.start, DN_NO_STOP};
}

dn_hook_state dn_passage_advance(dn_passage *passage)
{
    dn_transfer *transfer = passage->transfer;
    bool writing = transfer->direction == DN_WRITE;
    if ((writing ? passage->confirmed : passage->visited) < passage->end) {
        bool moved = writing ? confirm(passage) || fill(passage) : drain(passage);
        return moved || serve(passage) ? DN_HOOK_MOVED : DN_HOOK_IDLE;
    }
    dn_transfer_stop_at(transfer, passage->stop);
    return DN_HOOK_DONE;
}
