/* io/two_phase.h: two-phase transfers across nodes, by messages.
 *
 * The file is cut into stripes, which are dealt out in turn to the aggregators: the first ranks of some or
 * all nodes. For each stripe that its footprint meets, a rank sends the aggregator an order: where its runs
 * lie, and for a write their bytes. The aggregator makes the stripe's system calls, and answers with how they
 * went and, for a read, the bytes. All go through the stripes in order, so the first unfinished one can
 * always finish. */
#pragma once

#include "coll/state.h"
#include "io/collective.h"
#include "io/file.h"
#include "p2p/p2p.h"

typedef struct dn_two_phase dn_two_phase;

/* As dn_passage_start. `footprints` has every rank's, and must last. */
dn_two_phase *dn_two_phase_start(dn_transfer *transfer, const dn_footprint *footprints, dn_footprint all);

/* Never waits. Once done, it has set the transfer's outcome and freed itself. A failure of the system is the
 * outcome of every rank whose footprint meets that stripe. */
dn_hook_state dn_two_phase_advance(dn_two_phase *two_phase);

/* ---- Between two_phase.c and aggregator.c. ---- */

enum { DN_STRIPE_BYTES = DN_MiB, DN_MOST_AGGREGATORS = 64 };

/* An order is this, then a write's bytes, and then, aligned, the runs. An answer is a dn_stop, then a read's
 * bytes. */
typedef struct {
    uint32_t runs, bytes;
} dn_order;

typedef struct {
    uint32_t start, length; /* within the stripe */
} dn_order_run;

static inline size_t dn_order_runs_offset(const dn_order *order, dn_direction direction)
{
    return sizeof *order +
           (direction == DN_WRITE ? dn_round_up((size_t)order->bytes, sizeof(dn_order_run)) : 0);
}

typedef enum { DN_TAG_ORDER, DN_TAG_ANSWER } dn_two_phase_tag;

static inline dn_envelope dn_two_phase_envelope(const dn_file *file, int source, dn_two_phase_tag tag)
{
    return (dn_envelope){.context = file->comm->context, .source = source, .tag = (int)tag};
}

typedef struct dn_aggregator dn_aggregator;

/* Serves every `step`th stripe from `first` on, as far as the footprints reach. Once done, it has freed
 * itself. */
dn_aggregator *dn_aggregator_start(const dn_transfer *transfer, const dn_footprint *footprints,
                                   dn_footprint all, dn_count first, int step);
dn_hook_state dn_aggregator_advance(dn_aggregator *self);
