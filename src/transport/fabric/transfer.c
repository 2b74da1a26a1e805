/* transport/fabric/transfer.c: registering memory, and reading and writing a remote peer's. */
#include <string.h>

#include "base/counters.h"
#include "base/memory.h"
#include "transport/fabric/connection.h"

/* A card of 200 Gbit/s moves half of this in 5 microseconds, which is more than starting a second piece
 * takes. */
#define SHORTEST_STRIPED (256 * DN_KiB)

/* TCP's kernel buffers all of a piece at once, and longer ones leave the cache before they are read: 64 MiB
 * in one takes a third longer or more on loopback. A third of this size adds a tenth to an exchange. */
#define SHORTEST_TCP_PIECE DN_MiB

typedef struct rma_progress rma_progress;

typedef struct {
    dn_operation operation;
    dn_list_link link;
    rma_progress *whole;
    size_t offset, size;
    dn_frame *stage; /* NULL, or what stands in for the memory here while the piece travels */
} rma_piece;

/* While one piece travels, the next is being asked for. If it is striped, each of the two has its own path.
 */
struct rma_progress {
    dn_rma_transfer transfer;
    dn_memory_region memory_region;
    dn_connection *connection;
    size_t started, finished; /* bytes */
    bool is_striped;
    rma_piece pieces[2];
};

size_t dn_transfers_unfinished;

dn_memory_region *dn_fabric_register(void *start, size_t bytes, unsigned allowed, dn_remote_place *place)
{
    dn_memory_region memory_region;
    if (bytes == 0 || !dn_ofi_register(start, bytes, allowed, &memory_region, place))
        return NULL;
    return dn_duplicate(&memory_region, sizeof memory_region);
}

void dn_fabric_deregister(dn_memory_region *memory_region)
{
    dn_ofi_unregister(memory_region);
    free(memory_region);
}

static bool is_staged(const dn_rma_transfer *transfer)
{
    return dn_ofi_registers_own_memory && transfer->size <= DN_LONGEST_STAGED;
}

static char *memory_of(const rma_piece *self)
{
    return (char *)self->whole->transfer.here + self->offset;
}

static dn_work work_of(rma_piece *self)
{
    rma_progress *whole = self->whole;
    if (!is_staged(&whole->transfer))
        return (dn_work){&self->operation, memory_of(self), self->size, &whole->memory_region};
    if (!self->stage) {
        self->stage = dn_frame_borrow(whole->connection);
        if (whole->transfer.direction == DN_RMA_WRITE)
            memcpy(self->stage->payload, memory_of(self), self->size);
    }
    return (dn_work){&self->operation, self->stage->payload, self->size, &self->stage->memory_region};
}

static void leave_stage(rma_piece *self)
{
    if (self->whole->transfer.direction == DN_RMA_READ)
        memcpy(memory_of(self), self->stage->payload, self->size);
    dn_frame_give_back(self->stage);
    self->stage = NULL;
}

static bool post(rma_piece *self)
{
    rma_progress *whole = self->whole;
    dn_connection *connection = whole->connection;
    if (!connection->is_open || connection->transfers_in_flight >= DN_MOST_TRANSFERS_IN_FLIGHT)
        return false;
    dn_path path = whole->is_striped && self != whole->pieces ? connection->second_path : connection->path;
    dn_remote_place there = {
        whole->transfer.there.address + self->offset,
        dn_ofi_key_on_rail(whole->transfer.there.key, &connection->net_address, path.its_rail)};
    bool posted = dn_connection_note_posting(
        connection, dn_ofi_copy(path, work_of(self), whole->transfer.direction, there));
    connection->transfers_in_flight += posted;
    return posted;
}

/* Each piece must last until the next but one has been asked for, which takes a round trip. */
static size_t next_size(const rma_progress *whole)
{
    size_t size = dn_min(whole->transfer.size - whole->started, dn_ofi_longest_copy);
    if (whole->is_striped)
        return dn_min(size, dn_round_up(whole->transfer.size / 2 + 1, DN_CACHE_LINE));
    if (!dn_ofi_is_tcp || size <= SHORTEST_TCP_PIECE)
        return size;
    return dn_min(size, dn_max(dn_path_capacity(whole->connection), SHORTEST_TCP_PIECE));
}

static void start_next(rma_piece *self)
{
    rma_progress *whole = self->whole;
    self->offset = whole->started;
    self->size = next_size(whole);
    whole->started += self->size;
    if (dn_list_is_empty(&whole->connection->transfers) && post(self))
        return;
    dn_list_append(&whole->connection->transfers, &self->link);
    dn_connection_attend(whole->connection);
}

/* A transfer that fails never finishes: its owner would take the bytes for good. The watch ends the job. */
static void finish(dn_operation *operation, size_t bytes, const char *failure)
{
    (void)bytes;
    rma_piece *self = dn_container_of(operation, rma_piece, operation);
    rma_progress *whole = self->whole;
    dn_connection *connection = whole->connection;
    dn_operations_in_flight--;
    if (failure) {
        dn_connection_fail(connection, failure);
        return;
    }
    if (self->stage)
        leave_stage(self);
    connection->transfers_in_flight--;
    connection->is_lively = true;
    dn_counter_add(DN_COUNT_RMA_BYTES, (int64_t)self->size);
    whole->finished += self->size;
    if (whole->started < whole->transfer.size)
        start_next(self);
    if (whole->finished < whole->transfer.size)
        return;
    dn_ofi_unregister(&whole->memory_region);
    dn_transfers_unfinished--;
    dn_fabric_has_news = true;
    whole->transfer.finish(whole->transfer.argument);
    free(whole);
}

bool dn_fabric_transfer(dn_peer *peer, const dn_rma_transfer *transfer)
{
    dn_connection *connection = dn_connection_to(peer);
    dn_memory_region memory_region = {0};
    if (!is_staged(transfer) && !dn_ofi_register(transfer->here, transfer->size, 0, &memory_region, NULL))
        return false;
    dn_transfers_unfinished++;
    rma_progress *whole =
        dn_duplicate(&(rma_progress){*transfer, memory_region, .connection = connection}, sizeof *whole);
    whole->is_striped = transfer->size >= SHORTEST_STRIPED && dn_handshake_seek_second_path(connection);
    for (size_t i = 0; i < dn_length_of(whole->pieces) && (i == 0 || whole->started < transfer->size); i++) {
        whole->pieces[i] = (rma_piece){.operation.finish = finish, .whole = whole};
        start_next(&whole->pieces[i]);
    }
    dn_burst_note_send(connection, transfer->size);
    return true;
}

void dn_transfers_advance(dn_connection *connection)
{
    dn_list_each (link, &connection->transfers) {
        if (!post(dn_container_of(link, rma_piece, link)))
            return;
        dn_list_remove(&connection->transfers, link);
    }
}
