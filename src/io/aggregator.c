/* io/aggregator.c: serves stripes for the other ranks. It deals with one rank's order at a time, so that its
 * memory does not grow with their number. */
#include "base/memory.h"
#include "base/status.h"
#include "io/mirror.h"
#include "io/two_phase.h"

#include <string.h>

typedef enum { OPENING, TAKING, RECEIVING, ANSWERING, CONFIRMING } aggregator_stage;

struct dn_aggregator {
    dn_file *file;
    dn_direction direction;
    const dn_footprint *footprints;
    dn_footprint all;
    dn_count position, step; /* of the stripe, and to the next */
    aggregator_stage stage;
    int client; /* the rank whose turn it is */
    dn_stop stop;
    dn_request request;
    void *message;
    char bytes[DN_STRIPE_BYTES];
    bool marks[DN_STRIPE_BYTES]; /* the bytes to write */
};

dn_aggregator *dn_aggregator_start(const dn_transfer *transfer, const dn_footprint *footprints,
                                   dn_footprint all, dn_count first, int step)
{
    if (first > (all.high - 1) / DN_STRIPE_BYTES)
        return NULL;
    dn_aggregator *self = dn_new(dn_aggregator, 1);
    self->file = transfer->file;
    self->direction = transfer->direction;
    self->footprints = footprints;
    self->all = all;
    self->position = first * DN_STRIPE_BYTES;
    self->step = (dn_count)step * DN_STRIPE_BYTES;
    return self;
}

/* Finds the first rank from `rank` on whose footprint meets the stripe. */
static bool find_client(dn_aggregator *self, int rank)
{
    for (self->client = rank; self->client < self->file->comm->size; self->client++) {
        const dn_footprint *its = &self->footprints[self->client];
        if (its->runs > 0 && its->high > self->position && its->low - self->position < DN_STRIPE_BYTES)
            return true;
    }
    return false;
}

/* The first byte from `at` on that is marked, or that is not; or else the stripe's size. */
static dn_count find(const void *marks, dn_count at, bool marked)
{
    const bool *found = memchr((const bool *)marks + at, marked, (size_t)(DN_STRIPE_BYTES - at));
    return found ? found - (const bool *)marks : DN_STRIPE_BYTES;
}

/* The order is another process's, so each of its lengths is checked. */
static const dn_order_run *runs_of(const dn_aggregator *self, const dn_order *order, size_t size)
{
    bool sound = size >= sizeof *order && order->bytes <= DN_STRIPE_BYTES &&
                 size == dn_order_runs_offset(order, self->direction) + order->runs * sizeof(dn_order_run);
    const dn_order_run *runs =
        sound ? (const void *)((const char *)order + dn_order_runs_offset(order, self->direction)) : NULL;
    uint64_t bytes = 0;
    for (uint32_t i = 0; sound && i < order->runs; i++) {
        sound = (uint64_t)runs[i].start + runs[i].length <= DN_STRIPE_BYTES;
        bytes += runs[i].length;
    }
    if (!sound || bytes != order->bytes)
        dn_fatal("rank %d has sent a part of a collective call on \"%s\" that does not fit this rank's",
                 self->client, self->file->path);
    return runs;
}

/* Takes over the message. */
static void answer(dn_aggregator *self, dn_stop *message, size_t bytes)
{
    const dn_comm *comm = self->file->comm;
    *message = self->stop;
    self->message = message;
    dn_buffer buffer = dn_bytes(message, sizeof *message + bytes);
    dn_send_start(&self->request, &buffer, dn_comm_peer(comm, self->client),
                  dn_two_phase_envelope(self->file, comm->rank, DN_TAG_ANSWER));
}

static void follow_order(dn_aggregator *self, const dn_order *order)
{
    const dn_order_run *runs = runs_of(self, order, (size_t)dn_status_bytes(&self->request.status));
    if (self->direction == DN_WRITE) {
        const char *next = (const char *)(order + 1);
        for (const dn_order_run *run = runs; run < runs + order->runs; next += run++->length) {
            memcpy(self->bytes + run->start, next, run->length);
            memset(self->marks + run->start, true, run->length);
        }
        return;
    }
    dn_stop *message = dn_allocate(sizeof *message + order->bytes);
    char *next = (char *)(message + 1);
    for (const dn_order_run *run = runs; run < runs + order->runs; next += run++->length)
        memcpy(next, self->bytes + run->start, run->length);
    answer(self, message, order->bytes);
}

static dn_mirror mirror_of(dn_aggregator *self)
{
    return (dn_mirror){self->file, self->bytes, self->position, DN_STRIPE_BYTES};
}

static aggregator_stage next_stripe(dn_aggregator *self)
{
    self->position += dn_min(self->step, self->all.high - self->position);
    return OPENING;
}

/* A write is confirmed to its clients once all their bytes are in the file. */
static aggregator_stage confirm_from(dn_aggregator *self, int rank)
{
    if (!find_client(self, rank))
        return next_stripe(self);
    answer(self, dn_new(dn_stop, 1), 0);
    return CONFIRMING;
}

static aggregator_stage take_from(dn_aggregator *self, int rank)
{
    if (find_client(self, rank))
        return TAKING;
    if (self->direction == DN_READ)
        return next_stripe(self);
    self->stop = dn_mirror_store(mirror_of(self), self->marks, find);
    memset(self->marks, false, sizeof self->marks);
    return confirm_from(self, 0);
}

static bool take_order(dn_aggregator *self)
{
    MPI_Status status;
    dn_message *message =
        dn_message_take(dn_two_phase_envelope(self->file, self->client, DN_TAG_ORDER), &status);
    if (!message)
        return false;
    size_t size = (size_t)dn_status_bytes(&status);
    self->message = dn_allocate(size);
    dn_buffer buffer = dn_bytes(self->message, size);
    dn_message_receive_start(&self->request, &buffer, message);
    self->stage = RECEIVING;
    return true;
}

/* After the message that the stage waited for. */
static aggregator_stage go_on(dn_aggregator *self)
{
    void *message = self->message;
    if (self->stage == RECEIVING)
        follow_order(self, message);
    free(message);
    if (self->stage == RECEIVING && self->direction == DN_READ)
        return ANSWERING;
    return self->stage == CONFIRMING ? confirm_from(self, self->client + 1)
                                     : take_from(self, self->client + 1);
}

dn_hook_state dn_aggregator_advance(dn_aggregator *self)
{
    if (self->position == self->all.high) {
        free(self);
        return DN_HOOK_DONE;
    }
    if (self->stage == OPENING) {
        if (self->direction == DN_READ)
            self->stop = dn_mirror_load(mirror_of(self), self->all.low, self->all.high);
        self->stage = take_from(self, 0);
        return DN_HOOK_MOVED;
    }
    if (self->stage == TAKING)
        return take_order(self) ? DN_HOOK_MOVED : DN_HOOK_IDLE;
    if (!dn_request_is_complete(&self->request))
        return DN_HOOK_IDLE;
    self->stage = go_on(self);
    return DN_HOOK_MOVED;
}
