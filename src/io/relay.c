/* io/relay.c: a rank's own part in a two-phase transfer across machines. */
#include "io/relay.h"

#include "base/memory.h"

/* One stripe's order, and its answer. */
typedef struct {
    dn_stretch part;
    dn_order *order;
    dn_stop *answer;
    dn_request sending, receiving;
} errand;

struct dn_relay {
    dn_transfer *transfer;
    const dn_circle *leaders;
    int collectors;
    dn_collector *collector;         /* while this rank has such work to do */
    dn_count answered, ordered, end; /* stripes */
    dn_count offset;                 /* in the view, of the next byte to order */
    dn_stop stop;                    /* the first so far */
    int room;
    errand errands[];
};

static int collector_of(const dn_relay *relay, dn_count stripe)
{
    return relay->leaders->ranks[stripe % relay->collectors * relay->leaders->size / relay->collectors];
}

dn_relay *dn_relay_start(dn_transfer *transfer, const dn_footprint *footprints, dn_footprint all)
{
    dn_comm *comm = transfer->file->comm;
    const dn_circle *leaders = &dn_comm_placement(comm)->leaders;
    /* Each collector can have an order waiting while it works on another. */
    int collectors = dn_min(leaders->size, DN_MOST_COLLECTORS), room = 2 * collectors;
    dn_footprint own = footprints[comm->rank];
    dn_count first = own.low / DN_STRIPE_BYTES;

    dn_relay *relay = dn_allocate(sizeof *relay + (size_t)room * sizeof(errand));
    *relay = (dn_relay){.transfer = transfer,
                        .leaders = leaders,
                        .collectors = collectors,
                        .answered = first,
                        .ordered = first,
                        .end = own.runs > 0 ? (own.high - 1) / DN_STRIPE_BYTES + 1 : first,
                        .offset = transfer->stretch.start,
                        .stop = DN_NO_STOP,
                        .room = room};
    for (dn_count stripe = all.low / DN_STRIPE_BYTES; collectors > 0; stripe++, collectors--)
        if (collector_of(relay, stripe) == comm->rank)
            relay->collector = dn_collector_start(transfer, footprints, all, stripe, relay->collectors);
    return relay;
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

static bool send_order(dn_relay *relay)
{
    if (relay->ordered == relay->end || relay->ordered == relay->answered + relay->room)
        return false;
    const dn_transfer *transfer = relay->transfer;
    const dn_file *file = transfer->file;
    errand *it = &relay->errands[relay->ordered % relay->room];
    int collector = collector_of(relay, relay->ordered);
    dn_count position = relay->ordered++ * DN_STRIPE_BYTES;

    it->part = (dn_stretch){relay->offset, dn_min(relay->offset + DN_STRIPE_BYTES, transfer->stretch.end)};
    it->part.end = relay->offset = dn_view_search(&file->view, it->part, position + DN_STRIPE_BYTES);
    dn_buffer order = write_order(transfer, it->part, position);
    it->order = order.base;
    size_t size = sizeof(dn_stop) + (transfer->direction == DN_READ ? it->order->bytes : 0);
    it->answer = dn_allocate(size);
    dn_buffer answer = dn_bytes(it->answer, size);
    dn_receive_start(&it->receiving, &answer, dn_relay_envelope(file, collector, DN_TAG_ANSWER));
    dn_send_start(&it->sending, &order, dn_comm_peer(file->comm, collector),
                  dn_relay_envelope(file, file->comm->rank, DN_TAG_ORDER));
    return true;
}

static bool take_answer(dn_relay *relay)
{
    errand *it = &relay->errands[relay->answered % relay->room];
    if (relay->answered == relay->ordered || !dn_request_is_complete(&it->sending) ||
        !dn_request_is_complete(&it->receiving))
        return false;
    const dn_transfer *transfer = relay->transfer;
    if (it->answer->position < relay->stop.position)
        relay->stop = *it->answer;
    if (transfer->direction == DN_READ) {
        it->part.end = dn_view_search(&transfer->file->view, it->part, relay->stop.position);
        dn_transfer_copy_packed(transfer, it->part, it->answer + 1);
    }
    free(it->order);
    free(it->answer);
    relay->answered++;
    return true;
}

dn_task_state dn_relay_advance(dn_relay *relay)
{
    bool moved = take_answer(relay) || send_order(relay);
    if (relay->collector) {
        dn_task_state state = dn_collector_advance(relay->collector);
        moved |= state != DN_TASK_IDLE;
        if (state == DN_TASK_DONE)
            relay->collector = NULL;
    }
    if (relay->collector || relay->answered < relay->end)
        return moved ? DN_TASK_MOVED : DN_TASK_IDLE;
    dn_transfer_stop_at(relay->transfer, relay->stop);
    free(relay);
    return DN_TASK_DONE;
}
