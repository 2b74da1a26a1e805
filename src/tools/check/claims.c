/* tools/check/claims.c: no two pending receives write to the same memory. */
#include <string.h>

#include "base/list.h"
#include "base/lock.h"
#include "base/memory.h"
#include "datatype/runs.h"
#include "tools/check/parts.h"
#include "tools/check/spans.h"

struct dn_claim {
    dn_buffer data;
    const dn_caller *caller;

    /* A buffer is first claimed as one range, from its lowest byte to its highest, which is cheap. If another
     * claim overlaps that range, it is split into its contiguous runs: two columns of a matrix overlap as
     * ranges, but share no byte. */
    dn_list_link link;
    dn_byte_span bounds, *runs;
    size_t run_count;
};

/* A garbage collector's thread may free a request at any thread level. */
static dn_lock lock;
static dn_list writers, spares;
static dn_spans held;

static dn_claim *take_spare(void)
{
    dn_list_link *link = spares.last;
    if (!link)
        return dn_allocate(sizeof(dn_claim));
    dn_list_remove(&spares, link);
    return dn_container_of(link, dn_claim, link);
}

static dn_byte_span span_of(dn_claim *claim, dn_count low, dn_count high)
{
    uintptr_t base = (uintptr_t)claim->data.base;
    return (dn_byte_span){.low = base + (uintptr_t)low, .high = base + (uintptr_t)high, .claim = claim};
}

static void list_runs(dn_claim *claim)
{
    dn_runs walk;
    dn_runs_start(&walk, claim->data.type, 0, (dn_count)dn_buffer_size(&claim->data));
    size_t room = 0;
    for (dn_run run; dn_runs_next(&walk, &run);) {
        if (claim->run_count == room)
            claim->runs = dn_reallocate(claim->runs, (room = 2 * room + 1) * sizeof *claim->runs);
        claim->runs[claim->run_count++] = span_of(claim, run.displacement, run.displacement + run.length);
    }
}

static _Noreturn void report_overlap(const dn_claim *earlier, const dn_claim *later)
{
    dn_finding_start("error", "two pending receives write to the same memory");
    dn_finding_add_own(earlier->caller, &earlier->data, "first receives");
    dn_finding_add_own(later->caller, &later->data, "then receives");
    dn_finding_end_job();
}

static void hold_runs(dn_claim *claim)
{
    dn_spans_remove(&held, &claim->bounds);
    list_runs(claim);
    for (dn_byte_span *run = claim->runs; run < claim->runs + claim->run_count; run++) {
        for (dn_byte_span *other; (other = dn_spans_add(&held, run)) && other->claim != claim;) {
            if (other->claim->runs)
                report_overlap(other->claim, claim);
            hold_runs(other->claim); /* they lie within its old range, so they overlap no other claim */
        }
    }
}

dn_claim *dn_claim_to_write(const dn_buffer *data, const dn_caller *caller)
{
    dn_count low, high;
    dn_type_retain(data->type);
    dn_lock_insist(&lock);
    dn_claim *claim = take_spare();
    *claim = (dn_claim){.data = *data, .caller = caller};
    dn_list_append(&writers, &claim->link);
    if (dn_buffer_size(data) > 0 && dn_type_span(data->type, data->count, &low, &high)) {
        claim->bounds = span_of(claim, low, high);
        if (dn_spans_add(&held, &claim->bounds))
            hold_runs(claim);
    }
    dn_lock_release(&lock);
    return claim;
}

void dn_claim_drop(dn_claim *claim)
{
    dn_type *type = claim->data.type;
    dn_lock_insist(&lock);
    dn_list_remove(&writers, &claim->link);
    dn_spans_remove(&held, &claim->bounds);
    for (size_t i = 0; i < claim->run_count; i++)
        dn_spans_remove(&held, &claim->runs[i]);
    if (claim->runs)
        free(claim->runs);
    dn_list_append(&spares, &claim->link);
    dn_lock_release(&lock);
    dn_type_release(type);
}

const dn_caller *dn_claimant_of(const dn_buffer *data)
{
    const dn_caller *caller = NULL;
    dn_lock_insist(&lock);
    dn_list_each (link, &writers) {
        const dn_claim *claim = dn_container_of(link, dn_claim, link);
        if (claim->data.base == data->base && claim->data.count == data->count &&
            claim->data.type == data->type)
            caller = claim->caller;
    }
    dn_lock_release(&lock);
    return caller;
}
