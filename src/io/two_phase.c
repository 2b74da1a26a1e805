/* io/two_phase.c: a rank's own part in a two-phase transfer across nodes. */
#include "io/two_phase.h"

#include "base/memory.h"

/* One stripe's order, and its answer. */
typedef struct {
    dn_stretch part;
    dn_order *order;
    dn_stop *answer;
    dn_request sending, receiving;
} stripe_request;

struct dn_two_phase {
    dn_transfer *transfer;
    const dn_placement *placement;
    int aggregators;
    dn_aggregator *aggregator;       /* while this rank has such work to do */
    dn_count answered, ordered, end; /* stripes */
    dn_count offset;                 /* in the view, of the next byte to order */
    dn_stop stop;                    /* the first so far */
    int room;
    stripe_request requests[];
};

static int aggregator_of(const dn_two_phase *two_phase, dn_count stripe)
{
    dn_count node = stripe % two_phase->aggregators * two_phase->placement->nodes / two_phase->aggregators;
    return dn_placement_rank(two_phase->placement, (int)node, 0);
}

dn_two_phase *dn_two_phase_start(dn_transfer *transfer, const dn_footprint *footprints, dn_footprint all)
{
    dn_comm *comm = transfer->file->comm;
    const dn_placement *placement = dn_comm_placement(comm);
    /* Each aggregator can have an order waiting while it works on another. */
    int aggregators = dn_min(placement->nodes, DN_MOST_AGGREGATORS), room = 2 * aggregators;
    dn_footprint own = footprints[comm->rank];
    dn_count first = own.low / DN_STRIPE_BYTES;

    dn_two_phase *two_phase = dn_allocate(sizeof *two_phase + (size_t)room * sizeof(stripe_request));
    *two_phase = (dn_two_phase){.transfer = transfer,
                                .placement = placement,
                                .aggregators = aggregators,
                                .answered = first,
                                .ordered = first,
                                .end = own.runs > 0 ? (own.high - 1) / DN_STRIPE_BYTES + 1 : first,
                                .offset = transfer->stretch.start,
                                .stop = DN_NO_STOP,
                                .room = room};
    for (dn_count stripe = all.low / DN_STRIPE_BYTES; aggregators > 0; stripe++, aggregators--)
        if (aggregator_of(two_phase, stripe) == comm->rank)
            two_phase->aggregator =
                dn_aggregator_start(transfer, footprints, all, stripe, two_phase->aggregators);
    return two_phase;
}

static dn_buffer write_order(const dn_transfer *transfer, dn_stretch part, dn_count position)
{
    const dn_view *view = &transfer->file->view;
    dn_order head = {.bytes = (uint32_t)(part.end - part.start)};
    size_t room = dn_order_runs_offset(&head, transfer->direction);
    char *order = dn_allocate_zeroed(1, room);
    if (transfer->direction == DN_WRITE) {
        part = dn_transfer_copy_packed(transfer, part, order + sizeof head);
        head.bytes = (uint32_t)(part.end - part.start);
    }
    size_t size = dn_order_runs_offset(&head, transfer->direction);
    dn_runs runs;
    dn_view_runs(view, part, &runs);
    for (dn_run run; dn_runs_next(&runs, &run); head.runs++, size += sizeof(dn_order_run)) {
        if (size == room)
            order = dn_reallocate(order, room += (head.runs + DN_RUNS_BATCH) * sizeof(dn_order_run));
        *(dn_order_run *)(void *)(order + size) = (dn_order_run){
            (uint32_t)(view->displacement + run.displacement - position), (uint32_t)run.length};
    }
    *(dn_order *)(void *)order = head;
    return dn_bytes(order, size);
}

static bool send_order(dn_two_phase *two_phase)
{
    if (two_phase->ordered == two_phase->end || two_phase->ordered == two_phase->answered + two_phase->room)
        return false;
    const dn_transfer *transfer = two_phase->transfer;
    const dn_file *file = transfer->file;
    stripe_request *it = &two_phase->requests[two_phase->ordered % two_phase->room];
    int aggregator = aggregator_of(two_phase, two_phase->ordered);
    dn_count position = two_phase->ordered++ * DN_STRIPE_BYTES;

    it->part =
        (dn_stretch){two_phase->offset, dn_min(two_phase->offset + DN_STRIPE_BYTES, transfer->stretch.end)};
    it->part.end = two_phase->offset = dn_view_search(&file->view, it->part, position + DN_STRIPE_BYTES);
    dn_buffer order = write_order(transfer, it->part, position);
    it->order = order.base;
    size_t size = sizeof(dn_stop) + (transfer->direction == DN_READ ? it->order->bytes : 0);
    it->answer = dn_allocate(size);
    dn_buffer answer = dn_bytes(it->answer, size);
    dn_receive_start(&it->receiving, &answer, dn_two_phase_envelope(file, aggregator, DN_TAG_ANSWER));
    dn_send_start(&it->sending, &order, dn_comm_peer(file->comm, aggregator),
                  dn_two_phase_envelope(file, file->comm->rank, DN_TAG_ORDER));
    return true;
}

static bool take_answer(dn_two_phase *two_phase)
{
    stripe_request *it = &two_phase->requests[two_phase->answered % two_phase->room];
    if (two_phase->answered == two_phase->ordered || !dn_request_is_complete(&it->sending) ||
        !dn_request_is_complete(&it->receiving))
        return false;
    const dn_transfer *transfer = two_phase->transfer;
    if (it->answer->position < two_phase->stop.position)
        two_phase->stop = *it->answer;
    if (transfer->direction == DN_READ) {
        it->part.end = dn_view_search(&transfer->file->view, it->part, two_phase->stop.position);
        dn_transfer_copy_packed(transfer, it->part, it->answer + 1);
    }
    free(it->order);
    free(it->answer);
    two_phase->answered++;
    return true;
}

dn_hook_state dn_two_phase_advance(dn_two_phase *two_phase)
{
    bool moved = take_answer(two_phase) || send_order(two_phase);
    if (two_phase->aggregator) {
        dn_hook_state state = dn_aggregator_advance(two_phase->aggregator);
        moved |= state != DN_HOOK_IDLE;
        if (state == DN_HOOK_DONE)
            two_phase->aggregator = NULL;
    }
    if (two_phase->aggregator || two_phase->answered < two_phase->end)
        return moved ? DN_HOOK_MOVED : DN_HOOK_IDLE;
    dn_transfer_stop_at(two_phase->transfer, two_phase->stop);
    free(two_phase);
    return DN_HOOK_DONE;
}
