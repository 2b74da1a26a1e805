/* transport/fabric/transfer.c: exposing memory, and reading and writing a far peer's. */
#include "base/counters.h"
#include "base/memory.h"
#include "transport/fabric/route.h"

enum { MOST_TRANSFERS_IN_FLIGHT = 64 };

typedef struct record record;

typedef struct {
    dn_operation operation;
    dn_link link;
    record *whole;
    size_t offset, size;
} piece;

/* While one piece travels, the next is being asked for. */
struct record {
    dn_rma_transfer transfer;
    dn_exposure exposure;
    dn_route *route;
    size_t started, finished; /* bytes */
    piece pieces[2];
};

size_t dn_transfers_unfinished;

dn_exposure *dn_fabric_expose(void *start, size_t bytes, unsigned allowed, dn_remote_place *place)
{
    dn_exposure exposure;
    if (bytes == 0 || !dn_endpoint_register(start, bytes, allowed, &exposure, place))
        return NULL;
    return dn_duplicate(&exposure, sizeof exposure);
}

void dn_fabric_conceal(dn_exposure *exposure)
{
    dn_endpoint_unregister(exposure);
    free(exposure);
}

static bool post(piece *self)
{
    record *whole = self->whole;
    dn_route *route = whole->route;
    if (!route->is_open || route->transfers_in_flight >= MOST_TRANSFERS_IN_FLIGHT)
        return false;
    dn_work work = {&self->operation, (char *)whole->transfer.here + self->offset, self->size,
                    &whole->exposure};
    dn_remote_place there = {whole->transfer.there.address + self->offset, whole->transfer.there.key};
    bool posted =
        dn_route_note_posting(route, dn_endpoint_copy(route->path, work, whole->transfer.direction, there));
    route->transfers_in_flight += posted;
    return posted;
}

static void start_next(piece *self)
{
    record *whole = self->whole;
    self->offset = whole->started;
    self->size = dn_min(whole->transfer.size - whole->started, dn_endpoint_longest_copy);
    whole->started += self->size;
    if (dn_list_is_empty(&whole->route->transfers) && post(self))
        return;
    dn_list_append(&whole->route->transfers, &self->link);
    dn_route_attend(whole->route);
}

/* A transfer that fails never finishes: its owner would take the bytes for good. The watch ends the job. */
static void finish(dn_operation *operation, size_t bytes, const char *failure)
{
    (void)bytes;
    piece *self = dn_container_of(operation, piece, operation);
    record *whole = self->whole;
    dn_route *route = whole->route;
    dn_operations_in_flight--;
    if (failure) {
        dn_route_fail(route, failure);
        return;
    }
    route->transfers_in_flight--;
    route->is_lively = true;
    dn_counter_add(DN_COUNT_RMA_BYTES, (int64_t)self->size);
    whole->finished += self->size;
    if (whole->started < whole->transfer.size)
        start_next(self);
    if (whole->finished < whole->transfer.size)
        return;
    dn_endpoint_unregister(&whole->exposure);
    dn_transfers_unfinished--;
    dn_fabric_has_news = true;
    whole->transfer.finish(whole->transfer.argument);
    free(whole);
}

bool dn_fabric_transfer(dn_peer *peer, const dn_rma_transfer *transfer)
{
    dn_route *route = dn_route_to(peer);
    dn_exposure exposure;
    if (!dn_endpoint_register(transfer->here, transfer->size, 0, &exposure, NULL))
        return false;
    dn_transfers_unfinished++;
    record *whole = dn_duplicate(&(record){*transfer, exposure, .route = route}, sizeof *whole);
    for (size_t i = 0; i < dn_length_of(whole->pieces) && (i == 0 || whole->started < transfer->size); i++) {
        whole->pieces[i] = (piece){.operation.finish = finish, .whole = whole};
        start_next(&whole->pieces[i]);
    }
    return true;
}

void dn_transfers_advance(dn_route *route)
{
    dn_list_each (link, &route->transfers) {
        if (!post(dn_container_of(link, piece, link)))
            return;
        dn_list_remove(&route->transfers, link);
    }
}
