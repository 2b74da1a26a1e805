/* io/collective.c: the ranks compare where their bytes lie, and then all take two phases or all work alone.
 */
#include "io/collective.h"

#include "base/memory.h"
#include "coll/coll.h"
#include "io/two_phase.h"

/* When runs start further apart than this on average, they are large or sparse, and one system call for each
 * costs less than two phases do. */
enum { GATHER_SPACING = 32 * DN_KiB };

typedef struct {
    dn_progress_hook hook;
    dn_transfer transfer;
    dn_request *request;
    uint64_t turn;
    enum { SURVEYING, ALONE, GATHERING } stage;
    dn_request *survey;      /* gathers the footprints; NULL in a blocking call */
    dn_passage passage;      /* on one node */
    dn_two_phase *two_phase; /* on several */
    dn_footprint footprints[];
} collective_transfer;

static dn_footprint footprint_of(const dn_transfer *transfer)
{
    const dn_file *file = transfer->file;
    const dn_view *view = &file->view;
    dn_stretch stretch = transfer->stretch;
    if (stretch.start == stretch.end)
        return (dn_footprint){0};
    return (dn_footprint){dn_view_position(view, stretch.start), dn_view_position(view, stretch.end - 1) + 1,
                          dn_view_count_runs(view, stretch),
                          file->atomic || !file->gathers || stretch.end > view->ordered};
}

/* Every rank comes to the same verdict, and to the same `*all`. */
static bool is_worth_gathering(const dn_transfer *transfer, const dn_footprint *footprints, dn_footprint *all)
{
    const dn_file *file = transfer->file;
    int ranks = file->comm->size;
    *all = (dn_footprint){.low = INT64_MAX};
    double spans = 0;
    for (const dn_footprint *each = footprints; each < footprints + ranks; each++) {
        if (each->refuses)
            return false;
        if (each->runs == 0)
            continue;
        all->low = dn_min(all->low, each->low);
        all->high = dn_max(all->high, each->high);
        all->runs += each->runs;
        spans += (double)(each->high - each->low);
    }
    dn_count span = all->high - all->low;
    /* Reading a part twice from a node's cache takes less time than passing it from one core to another. */
    bool reads_one_cache = transfer->direction == DN_READ && file->commons && !file->is_cached_apart;
    bool interleaved = spans > (double)span * (reads_one_cache ? 2 : 1);
    return interleaved && all->runs > ranks && span / all->runs <= GATHER_SPACING;
}

static dn_hook_state finish(collective_transfer *self)
{
    dn_request *request = self->request;
    dn_request_fail(request, dn_transfer_finish(&self->transfer, &request->status));
    dn_type_release(self->transfer.data.type);
    /* Release: whoever settles the file finds that this transfer has let go of it. */
    atomic_store_explicit(&self->transfer.file->transfers_ended, self->turn + 1, memory_order_release);
    free(self);
    dn_request_complete(request);
    return DN_HOOK_DONE;
}

static dn_hook_state advance(dn_progress_hook *hook)
{
    collective_transfer *self = dn_container_of(hook, collective_transfer, hook);
    if (self->stage == ALONE)
        return dn_transfer_step_alone(&self->transfer) ? DN_HOOK_MOVED : finish(self);
    if (self->stage == GATHERING) {
        dn_hook_state state =
            self->two_phase ? dn_two_phase_advance(self->two_phase) : dn_passage_advance(&self->passage);
        return state == DN_HOOK_DONE ? finish(self) : state;
    }

    dn_file *file = self->transfer.file;
    if (atomic_load_explicit(&file->transfers_ended, memory_order_acquire) != self->turn ||
        (self->survey && !dn_request_is_complete(self->survey)))
        return DN_HOOK_IDLE;
    if (self->survey)
        dn_request_destroy(self->survey);

    dn_footprint all;
    self->stage = is_worth_gathering(&self->transfer, self->footprints, &all) ? GATHERING : ALONE;
    if (self->stage == ALONE)
        return DN_HOOK_MOVED;
    if (file->commons)
        self->passage = dn_passage_start(&self->transfer, all.low, all.high);
    else
        self->two_phase = dn_two_phase_start(&self->transfer, self->footprints, all);
    return DN_HOOK_MOVED;
}

void dn_collective_transfer(const dn_transfer *transfer, dn_request *request, bool blocks)
{
    dn_file *file = transfer->file;
    collective_transfer *self = dn_allocate(sizeof *self + (size_t)file->comm->size * sizeof(dn_footprint));
    *self = (collective_transfer){.hook.advance = advance, .transfer = *transfer, .request = request};
    self->footprints[file->comm->rank] = footprint_of(transfer);
    dn_type_retain(transfer->data.type);
    self->turn = file->transfers_begun++;

    /* The other ranks would wait for ever for one that left here. */
    dn_buffer in_place = {MPI_IN_PLACE, 0, NULL}, each = dn_bytes(self->footprints, sizeof(dn_footprint));
    if (dn_allgather(&in_place, &each, file->comm, blocks ? DN_BLOCKING : dn_nonblocking(&self->survey)) !=
        MPI_SUCCESS)
        dn_fatal("cannot start a collective call on \"%s\": %s", file->path, dn_error_detail());
    if (blocks) {
        /* Not as a hook, which another thread's call might carry out. */
        dn_wait_stepping((dn_wait_reason){.kind = DN_REASON_UNKNOWN}, advance(&self->hook));
        return;
    }
    self->hook.needs_program = file->view.representation->sort == DN_REGISTERED;
    dn_progress_hook_add(&self->hook);
    dn_background_start();
}
