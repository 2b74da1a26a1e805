/* transport/fabric/send.c: packets on their way to a remote peer. */
#include <string.h>

#include "base/counters.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/tsan.h"
#include "transport/fabric/connection.h"

enum { MOST_SPARE_FRAMES = 64 };

/* With the provider's and the kernel's headers, this still fits one segment of 64 KiB. */
#define LARGEST_BUNDLE (63 * DN_KiB)

typedef struct dn_frame_pool {
    size_t room;
    dn_list spares;
    int spare_count;
} dn_frame_pool;

/* A process that finalizes has a packet without payload under way to each of its peers. */
static dn_frame_pool full_frames = {DN_LARGEST_PAYLOAD}, staging_frames = {DN_LONGEST_STAGED}, bare_frames;

dn_frame *dn_frame_new(size_t room)
{
    dn_frame *frame = dn_allocate(sizeof *frame + room);
    frame->operation.take_part = NULL;
    frame->outside = (dn_zero_copy){0};
    if (!dn_ofi_register(&frame->header, sizeof frame->header + room, 0, &frame->memory_region, NULL))
        dn_fatal("libfabric cannot register %zu bytes for packets: is `ulimit -l` too low?", room);
    return frame;
}

static void destroy(dn_frame *frame)
{
    dn_ofi_unregister(&frame->memory_region);
    free(frame);
}

static void empty(dn_frame_pool *pool)
{
    dn_list_each (link, &pool->spares)
        destroy(dn_container_of(link, dn_frame, link));
    *pool = (dn_frame_pool){pool->room};
}

void dn_fabric_trim(void)
{
    empty(&full_frames);
    empty(&staging_frames);
    empty(&bare_frames);
}

void dn_frame_give_back(dn_frame *frame)
{
    frame->connection->awaited_frames -= frame->is_awaited;
    if (frame->outside.finish) {
        frame->outside.finish(frame->outside.argument);
        frame->outside = (dn_zero_copy){0};
        dn_fabric_has_news = true;
    }
    if (frame->pool->spare_count < MOST_SPARE_FRAMES) {
        dn_list_append(&frame->pool->spares, &frame->link);
        frame->pool->spare_count++;
    } else {
        destroy(frame);
    }
}

/* A greeting may fail at one address when another has worked. */
static bool may_fail(const dn_frame *frame)
{
    return (frame->header.kind == DN_HELLO || frame->header.kind == DN_SECOND_HELLO) &&
           frame->connection->is_open;
}

static void finish(dn_operation *operation, size_t bytes, const char *failure)
{
    (void)bytes;
    dn_frame *frame = dn_container_of(operation, dn_frame, operation);
    if (failure && !may_fail(frame))
        dn_connection_fail(frame->connection, failure);
    frame->connection->sends_in_flight--;
    dn_operations_in_flight--;
    dn_frame_give_back(frame);
}

static dn_frame *take_frame(dn_frame_pool *pool, dn_connection *connection)
{
    dn_frame *frame;
    if (pool->spare_count > 0) {
        frame = dn_container_of(pool->spares.last, dn_frame, link);
        dn_list_remove(&pool->spares, &frame->link);
        pool->spare_count--;
    } else {
        frame = dn_frame_new(pool->room);
        frame->operation.finish = finish;
        frame->pool = pool;
    }
    frame->connection = connection;
    frame->is_awaited = false;
    return frame;
}

dn_frame *dn_frame_borrow(dn_connection *connection)
{
    return take_frame(&staging_frames, connection);
}

static void address(dn_frame *frame, uint32_t kind, uint32_t size, dn_envelope envelope)
{
    dn_connection *connection = frame->connection;
    frame->header = (dn_wire_header){connection->net_address.key,
                                     dn_this_net_address.name,
                                     connection->sent,
                                     connection->received,
                                     kind,
                                     size,
                                     envelope};
    connection->sent += dn_weight_of(&frame->header);
    connection->acknowledged = connection->received;
    dn_counter_add(DN_COUNT_NETWORK_PACKETS, 1);
}

static dn_posting hand_over(dn_frame *frame, dn_path path)
{
    const dn_zero_copy *outside = &frame->outside;
    dn_work work = {&frame->operation, &frame->header, dn_wire_size(&frame->header) - outside->size,
                    &frame->memory_region};
    if (outside->finish)
        return dn_ofi_gather(path, work, outside->start, outside->size);
    if (dn_ofi_packs_receives)
        memset(frame->payload + frame->header.size, 0, work.size - sizeof frame->header - frame->header.size);
    /* Nothing tells when an injected packet has left, nor to which connection its failure belongs. */
    bool may_inject = frame->header.kind != DN_ACK && !frame->is_awaited;
    return dn_ofi_send(path, work, may_inject);
}

/* True when the frame is no longer the caller's. */
static bool post(dn_frame *frame, dn_path path)
{
    dn_connection *connection = frame->connection;
    dn_posting posting = dn_connection_has_ended(connection) ? DN_INJECTED : hand_over(frame, path);
    if (dn_unlikely(posting == DN_REFUSED) && may_fail(frame))
        return false;
    if (posting == DN_POSTED_OPERATION)
        connection->sends_in_flight++;
    else if (posting == DN_INJECTED)
        dn_frame_give_back(frame);
    return dn_connection_note_posting(connection, posting);
}

static void submit(dn_frame *frame)
{
    dn_connection *connection = frame->connection;
    if (dn_likely(dn_list_is_empty(&connection->frames)) && post(frame, connection->path))
        return;
    dn_list_append(&connection->frames, &frame->link);
    dn_connection_attend(connection);
}

void dn_frames_advance(dn_connection *connection)
{
    dn_list_each (link, &connection->frames) {
        dn_list_remove(&connection->frames, link);
        if (!post(dn_container_of(link, dn_frame, link), connection->path)) {
            dn_list_prepend(&connection->frames, link);
            return;
        }
    }
}

/* An acknowledgement comes for each quarter of the narrowest window, one round trip after it was sent. */
static bool is_within_window(dn_connection *connection)
{
    uint32_t ahead = connection->sent - connection->confirmed;
    return dn_likely(ahead < DN_WINDOW) ||
           (dn_ofi_is_stream && ahead < DN_WINDOW / 4 + dn_path_capacity(connection) / DN_BYTES_OF_A_WEIGHT);
}

dn_draft dn_frame_reserve(dn_endpoint *endpoint, size_t size)
{
    dn_connection *connection = dn_connection_to(endpoint->peer);
    if (dn_unlikely(connection->control_block.was_given_up))
        dn_connection_revive(connection);
    bool has_room = connection->is_open && is_within_window(connection) &&
                    connection->sends_in_flight < DN_MOST_SENDS_IN_FLIGHT &&
                    dn_list_is_empty(&connection->frames);
    if (!has_room && !dn_connection_has_ended(connection))
        return (dn_draft){0};
    return (dn_draft){.payload = take_frame(&full_frames, connection)->payload, .size = (uint32_t)size};
}

void dn_frame_publish(dn_endpoint *endpoint, const dn_draft *draft, uint32_t kind, dn_envelope envelope)
{
    const dn_peer *peer = endpoint->peer;
    dn_connection *connection = peer->connection;
    dn_frame *frame = dn_container_of(draft->payload, dn_frame, payload);
    dn_tsan_release();
    if (kind != DN_PACKET_CONTROL_MESSAGE) {
        if (connection->control_block.was_given_up)
            dn_watch_refuse(connection);
        connection->put++;
        connection->was_told_of_rest = false;
    }
    bool must_arrive = kind != DN_PACKET_CONTROL_MESSAGE && !peer->is_on_trial;
    if (must_arrive &&
        dn_burst_hold(connection, &(dn_held_header){kind, draft->size, envelope}, frame->payload)) {
        dn_frame_give_back(frame);
        return;
    }
    dn_burst_release(connection);
    address(frame, kind, draft->size, envelope);
    submit(frame);
    if (must_arrive) {
        connection->needed = connection->sent;
        dn_burst_note_send(connection, draft->size);
    }
}

void dn_frame_publish_zero_copy(dn_endpoint *endpoint, const dn_draft *draft, uint32_t kind,
                                dn_envelope envelope, const dn_zero_copy *payload)
{
    dn_path_prepare(endpoint->peer->connection);
    dn_container_of(draft->payload, dn_frame, payload)->outside = *payload;
    dn_frame_publish(endpoint, &(dn_draft){.payload = draft->payload, .size = (uint32_t)payload->size}, kind,
                     envelope);
}

/* A socket takes 16 KiB or more at once, and so do the providers that send in segments. */
bool dn_fabric_may_keep(const dn_peer *peer, size_t size)
{
    const dn_connection *connection = peer->connection;
    return !dn_list_is_empty(&connection->frames) ||
           (connection->sends_in_flight > 0 &&
            (size >= DN_BYTES_OF_A_WEIGHT || connection->sent - connection->confirmed > 2));
}

void dn_bundle_add(dn_connection *connection, const dn_held_header *header, const char *payload)
{
    size_t size = dn_held_size(header);
    if (connection->bundle && connection->bundle->header.size + size > LARGEST_BUNDLE)
        dn_bundle_send(connection);
    if (!connection->bundle) {
        connection->bundle = take_frame(&full_frames, connection);
        connection->bundle->header.size = 0;
    }
    char *place = connection->bundle->payload + connection->bundle->header.size;
    memset(place + size - _Alignof(dn_held_header), 0, _Alignof(dn_held_header)); /* the padding */
    memcpy(place, header, sizeof *header);
    memcpy(place + sizeof *header, payload, header->size);
    connection->bundle->header.size += (uint32_t)size;
}

void dn_bundle_send(dn_connection *connection)
{
    dn_frame *bundle = connection->bundle;
    connection->bundle = NULL;
    address(bundle, DN_BUNDLE, bundle->header.size, (dn_envelope){0});
    submit(bundle);
    connection->needed = connection->sent;
}

void dn_connection_tell_last(dn_connection *connection, uint32_t kind, dn_envelope envelope, bool is_awaited)
{
    dn_burst_release(connection);
    dn_frame *frame = take_frame(&bare_frames, connection);
    frame->is_awaited = is_awaited;
    connection->awaited_frames += is_awaited;
    address(frame, kind, 0, envelope);
    submit(frame);
}

void dn_connection_tell(dn_connection *connection, uint32_t kind)
{
    dn_connection_tell_last(connection, kind, (dn_envelope){.source = connection->path.rail}, false);
}

bool dn_connection_greet(dn_connection *connection, uint32_t kind, dn_path path)
{
    dn_frame *frame = take_frame(&full_frames, connection);
    address(frame, kind, sizeof dn_this_net_address, (dn_envelope){.source = path.rail});
    memcpy(frame->payload, &dn_this_net_address, sizeof dn_this_net_address);
    bool posted = post(frame, path);
    if (!posted)
        dn_frame_give_back(frame);
    return posted;
}
