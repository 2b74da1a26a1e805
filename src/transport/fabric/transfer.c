/* transport/fabric/transfer.c: exposing memory, and reading and writing a far peer's. */
#include "base/counters.h"
#include "base/memory.h"
#include "transport/fabric/route.h"

enum { MOST_TRANSFERS_IN_FLIGHT = 64 };

/* It has one piece in flight at a time. `rest` is what has not finished. */
typedef struct {
    dn_operation operation;
    dn_link link;
    dn_exposure exposure;
    dn_route *route;
    dn_rma_transfer rest;
} record;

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

static size_t next_piece(const record *self)
{
    return dn_min(self->rest.size, dn_endpoint_longest_copy);
}

static bool post(record *self)
{
    dn_route *route = self->route;
    if (!route->is_open || route->transfers_in_flight >= MOST_TRANSFERS_IN_FLIGHT)
        return false;
    dn_work work = {&self->operation, self->rest.here, next_piece(self), &self->exposure};
    bool posted = dn_route_note_posting(
        route, dn_endpoint_copy(route->path, work, self->rest.direction, self->rest.there));
    route->transfers_in_flight += posted;
    return posted;
}

static void submit(record *self)
{
    if (dn_list_is_empty(&self->route->transfers) && post(self))
        return;
    dn_list_append(&self->route->transfers, &self->link);
    dn_route_attend(self->route);
}

/* A transfer that fails never finishes: its owner would take the bytes for good. The watch ends the job. */
static void finish(dn_operation *operation, size_t bytes, const char *failure)
{
    (void)bytes;
    record *self = dn_container_of(operation, record, operation);
    dn_route *route = self->route;
    dn_operations_in_flight--;
    if (failure) {
        dn_route_fail(route, failure);
        return;
    }
    size_t piece = next_piece(self);
    route->transfers_in_flight--;
    route->is_lively = true;
    dn_counter_add(DN_COUNT_RMA_BYTES, (int64_t)piece);
    self->rest.here = (char *)self->rest.here + piece;
    self->rest.there.address += piece;
    self->rest.size -= piece;
    if (self->rest.size > 0) {
        submit(self);
        return;
    }
    dn_endpoint_unregister(&self->exposure);
    dn_transfers_unfinished--;
    dn_fabric_has_news = true;
    self->rest.finish(self->rest.argument);
    free(self);
}

bool dn_fabric_transfer(dn_peer *peer, const dn_rma_transfer *transfer)
{
    record self = {.operation.finish = finish, .route = dn_route_to(peer), .rest = *transfer};
    if (!dn_endpoint_register(transfer->here, transfer->size, 0, &self.exposure, NULL))
        return false;
    dn_transfers_unfinished++;
    submit(dn_duplicate(&self, sizeof self));
    return true;
}

void dn_transfers_advance(dn_route *route)
{
    dn_list_each (link, &route->transfers) {
        if (!post(dn_container_of(link, record, link)))
            return;
        dn_list_remove(&route->transfers, link);
    }
}
