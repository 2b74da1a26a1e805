/* Reductions of a device's data.
 *
 * On the devices, each member receives one slice of everyone's data and folds it, in the order that
 * shm/fold.h has, so the bits are those of the host. It then passes its slice of the result to those who get
 * that. Cost for p members with n bytes each: 2n bytes from device to device, and n reduced. */
#include "coll/algorithms/algorithms.h"
#include "coll/choose.h"
#include "coll/device/device.h"
#include "coll/device/shadow.h"
#include "coll/shm/slots.h"

/* The slices that a member holds at once. Larger data takes several rounds. */
#define SCRATCH_BYTES (128 * DN_MiB)

enum { TO_ALL = -1, TO_OWNERS = -2 };

typedef struct {
    dn_slices mine;
    dn_buffer result; /* empty if this rank gets none */
    int destination;  /* a root, TO_ALL, or TO_OWNERS for a reduce-scatter */

    /* Set if an offer is made. */
    const dn_offer *offer;
    dn_device_kernel *kernel;
    dn_buffer scratch; /* a slot for each member */
    dn_count slot;     /* in items */
} reduction;

/* ---- On the devices ---- */

typedef struct {
    dn_step step;
    dn_device_kernel *kernel;
    dn_buffer out;
    const dn_buffer *operands; /* by member */
    dn_row slots;              /* where partial results may go */
    int count;
} fold_step;

static dn_hook_state fold(dn_schedule *schedule, dn_step *step)
{
    (void)schedule;
    const fold_step *self = (const fold_step *)step;
    const void *runs[DN_TEAM_LIMIT];
    for (int i = 0; i < self->count; i++)
        runs[i] = dn_buffer_start(&self->operands[i]);
    for (int length = 1; length < self->count; length *= 2)
        for (int i = 0; i + length < self->count; i += 2 * length) {
            dn_buffer joined = 2 * length >= self->count ? self->out : dn_row_block(&self->slots, i);
            dn_op_device_launch(self->kernel, &joined, runs[i], runs[i + length]);
            runs[i] = dn_buffer_start(&joined);
        }
    dn_device_finish(self->out.device);
    return DN_HOOK_DONE;
}

/* The part of a slice that a round takes, which starts `first` items in. */
static dn_buffer part_of(const reduction *self, dn_buffer slice, dn_count first)
{
    first = dn_min(first, slice.count);
    return dn_slice(slice, first, dn_min(slice.count - first, self->slot));
}

static dn_row parts_of(dn_schedule *schedule, const reduction *self, dn_buffer whole, dn_count first)
{
    dn_slices slices = dn_cut_like(self->mine, whole);
    dn_buffer *parts = dn_schedule_array(schedule, dn_buffer, schedule->size);
    for (int member = 0; member < schedule->size; member++)
        parts[member] = part_of(self, dn_span(&slices, member, 1), first);
    return dn_row_listing(parts);
}

static void add_round(dn_schedule *schedule, const reduction *self, dn_count first)
{
    int rank = schedule->rank;
    dn_row outgoing = parts_of(schedule, self, self->mine.whole, first), results = {0};
    dn_row slots = {dn_slice(self->scratch, 0, outgoing.blocks[rank].count),
                    self->slot * self->scratch.type->extent};
    dn_buffer *operands = dn_schedule_array(schedule, dn_buffer, schedule->size),
              out = dn_row_block(&slots, 0);
    for (int member = 0; member < schedule->size; member++)
        operands[member] = dn_row_block(&slots, member);
    /* Its own is used where it lies, unless a reduce-scatter in place may write over part of it. */
    if (self->destination != TO_OWNERS || self->result.base != self->mine.whole.base)
        operands[rank] = outgoing.blocks[rank];
    dn_row incoming = dn_row_listing(operands);
    dn_direct_alltoall(schedule, &outgoing, &incoming);

    if (self->destination == TO_OWNERS) {
        out = part_of(self, self->result, first);
    } else if (self->result.count > 0) {
        results = parts_of(schedule, self, self->result, first);
        out = results.blocks[rank];
    }
    if (out.count > 0) {
        fold_step *step = dn_schedule_add(schedule, fold, sizeof *step);
        *step = (fold_step){step->step, self->kernel, out, operands, slots, schedule->size};
    }

    dn_row copies = dn_row_repeating(out);
    if (self->destination == TO_ALL)
        dn_direct_alltoall(schedule, &copies, &results);
    else if (self->destination != TO_OWNERS)
        dn_linear_gather(schedule, out, &results, self->destination);
}

static dn_count longest_slice(const dn_slices *slices)
{
    dn_count longest = 0;
    for (int i = 0; i < slices->count; i++)
        longest = dn_max(longest, dn_span(slices, i, 1).count);
    return longest;
}

/* Makes an offer if this rank has all that it needs for its part. */
static void consider_offer(dn_schedule *schedule, reduction *self)
{
    const dn_buffer *whole = &self->mine.whole;
    if (!dn_offer_is_possible(schedule, dn_buffer_size(whole) / (size_t)schedule->size) ||
        (self->result.count > 0 && !dn_op_device_takes(whole, &self->result)) ||
        !(self->kernel = dn_op_device_kernel(schedule->op, whole)))
        return;
    dn_count longest = longest_slice(&self->mine);
    self->slot = dn_min(longest, (dn_count)SCRATCH_BYTES / schedule->size / whole->type->size);
    self->scratch = dn_slice(*whole, 0, self->slot * schedule->size);
    self->scratch.base =
        dn_schedule_take_block(schedule, whole->device, DN_DEVICE_MEMORY, dn_buffer_size(&self->scratch));
    if (self->scratch.base)
        self->offer = dn_schedule_offer(schedule, whole->device, dn_buffer_size(whole),
                                        (size_t)(longest * whole->type->size));
}

/* ---- In shadows ---- */

typedef struct {
    dn_shadow mine, result;
} shadows;

/* A buffer that is not significant must be the host's. */
static shadows begin(dn_schedule *schedule, dn_buffer mine, dn_buffer result, const dn_offer *offer)
{
    shadows both = {dn_shadow_like(schedule, mine, offer)};
    both.result = dn_same_place(&mine, &result) && result.device
                      ? (dn_shadow){result, dn_slice(both.mine.copy, 0, result.count)}
                      : dn_shadow_like(schedule, result, offer);
    dn_schedule_fetch(schedule, both.mine, offer);
    return both;
}

static shadows begin_with_offer(dn_schedule *schedule, reduction *self, dn_buffer result)
{
    dn_schedule_await_program(schedule, self->mine.whole.device, result.device);
    consider_offer(schedule, self);
    return begin(schedule, self->mine.whole, result, self->offer);
}

static void end(dn_schedule *schedule, const reduction *self, const shadows *both)
{
    dn_schedule_store(schedule, both->result, self->offer);
    if (!self->offer)
        return;
    dn_step *start = dn_schedule_if(schedule, &self->offer->is_accepted);
    for (dn_count first = 0, longest = longest_slice(&self->mine); first < longest; first += self->slot)
        add_round(schedule, self, first);
    dn_schedule_end_if(schedule, start);
}

static dn_buffer unless_ignored(dn_buffer data, bool is_significant)
{
    return is_significant ? data : (dn_buffer){NULL, data.count, data.type};
}

void dn_device_reduce(dn_schedule *schedule, dn_buffer mine, dn_buffer result, int root)
{
    bool is_root = dn_schedule_is_root(schedule, root);
    reduction self = {dn_cut_evenly(unless_ignored(mine, root != MPI_ROOT), schedule->size),
                      is_root ? result : dn_no_data(), root};
    shadows both = begin_with_offer(schedule, &self, unless_ignored(result, is_root));
    dn_choose_reduce(schedule, both.mine.copy, both.result.copy, root);
    end(schedule, &self, &both);
}

void dn_device_allreduce(dn_schedule *schedule, const dn_buffer *mine, const dn_buffer *result)
{
    reduction self = {dn_cut_evenly(*mine, schedule->size), *result, TO_ALL};
    shadows both = begin_with_offer(schedule, &self, *result);
    dn_choose_allreduce(schedule, &both.mine.copy, &both.result.copy);
    end(schedule, &self, &both);
}

void dn_device_reduce_scatter(dn_schedule *schedule, const dn_slices *mine, dn_buffer result)
{
    reduction self = {*mine, result, TO_OWNERS};
    shadows both = begin_with_offer(schedule, &self, result);
    dn_slices slices = dn_cut_like(*mine, both.mine.copy);
    dn_choose_reduce_scatter(schedule, &slices, both.result.copy);
    end(schedule, &self, &both);
}

/* The first rank of an exclusive scan gets nothing. */
void dn_device_scan(dn_schedule *schedule, dn_buffer mine, dn_buffer result, bool inclusive)
{
    result = unless_ignored(result, inclusive || schedule->rank > 0);
    dn_schedule_await_program(schedule, mine.device, result.device);
    shadows both = begin(schedule, mine, result, NULL);
    dn_choose_scan(schedule, &both.mine.copy, &both.result.copy, inclusive);
    dn_schedule_store(schedule, both.result, NULL);
}
