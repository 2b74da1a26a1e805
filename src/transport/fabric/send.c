/* transport/fabric/send.c: packets on their way to a remote peer. */
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/tsan.h"
#include "transport/fabric/connection.h"

/* A MiB of the largest packets, which keeps a link of 100 Gbit/s busy for 80 microseconds. */
enum { MOST_SENDS_IN_FLIGHT = 16, MOST_SPARE_FRAMES = 64 };

static dn_list spare_frames;
static int spare_count;

dn_frame *dn_frame_new(void)
{
    dn_frame *frame = dn_allocate(sizeof *frame);
    if (!dn_ofi_register(&frame->header, sizeof frame->header + sizeof frame->payload, 0,
                         &frame->memory_region, NULL))
        dn_fatal("libfabric cannot register %zu bytes for packets: is `ulimit -l` too low?", sizeof *frame);
    return frame;
}

static void destroy(dn_frame *frame)
{
    dn_ofi_unregister(&frame->memory_region);
    free(frame);
}

void dn_fabric_trim(void)
{
    dn_list_each (link, &spare_frames)
        destroy(dn_container_of(link, dn_frame, link));
    spare_frames = (dn_list){0};
    spare_count = 0;
}

static void give_back(dn_frame *frame)
{
    if (spare_count < MOST_SPARE_FRAMES) {
        dn_list_append(&spare_frames, &frame->link);
        spare_count++;
    } else {
        destroy(frame);
    }
}

static void finish(dn_operation *operation, size_t bytes, const char *failure)
{
    (void)bytes;
    dn_frame *frame = dn_container_of(operation, dn_frame, operation);
    /* A greeting may fail at one address when another has worked. */
    if (failure && !(frame->header.kind == DN_HELLO && frame->connection->is_open))
        dn_connection_fail(frame->connection, failure);
    frame->connection->sends_in_flight--;
    dn_operations_in_flight--;
    give_back(frame);
}

static dn_frame *take_frame(dn_connection *connection)
{
    dn_frame *frame;
    if (spare_count > 0) {
        frame = dn_container_of(spare_frames.last, dn_frame, link);
        dn_list_remove(&spare_frames, &frame->link);
        spare_count--;
    } else {
        frame = dn_frame_new();
        frame->operation.finish = finish;
    }
    frame->connection = connection;
    return frame;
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
}

/* True when the frame is no longer the caller's. */
static bool post(dn_frame *frame, dn_path path)
{
    dn_connection *connection = frame->connection;
    dn_work work = {&frame->operation, &frame->header, sizeof frame->header + frame->header.size,
                    &frame->memory_region};
    bool may_inject = frame->header.kind != DN_ACK; /* whose failure must be traced to its connection */
    dn_posting posting =
        dn_connection_has_ended(connection) ? DN_INJECTED : dn_ofi_send(path, work, may_inject);
    if (posting == DN_POSTED_OPERATION)
        connection->sends_in_flight++;
    else if (posting == DN_INJECTED)
        give_back(frame);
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

dn_draft dn_frame_reserve(dn_endpoint *endpoint, size_t size)
{
    dn_connection *connection = dn_connection_to(endpoint->peer);
    if (dn_unlikely(connection->control_block.was_given_up))
        dn_connection_revive(connection);
    bool has_room = connection->is_open && connection->sent - connection->confirmed < DN_WINDOW &&
                    connection->sends_in_flight < MOST_SENDS_IN_FLIGHT &&
                    dn_list_is_empty(&connection->frames);
    if (!has_room && !dn_connection_has_ended(connection))
        return (dn_draft){0};
    return (dn_draft){.payload = take_frame(connection)->payload, .size = (uint32_t)size};
}

void dn_frame_publish(dn_endpoint *endpoint, const dn_draft *draft, uint32_t kind, dn_envelope envelope)
{
    const dn_peer *peer = endpoint->peer;
    dn_frame *frame = dn_container_of(draft->payload, dn_frame, payload);
    dn_tsan_release();
    address(frame, kind, draft->size, envelope);
    if (kind != DN_PACKET_CONTROL_MESSAGE) {
        if (peer->connection->control_block.was_given_up)
            dn_watch_refuse(peer->connection);
        if (!peer->is_on_trial)
            peer->connection->needed = peer->connection->sent;
        peer->connection->put++;
    }
    submit(frame);
}

void dn_connection_tell(dn_connection *connection, uint32_t kind)
{
    dn_frame *frame = take_frame(connection);
    address(frame, kind, 0, (dn_envelope){.source = connection->path.rail});
    submit(frame);
}

bool dn_connection_greet(dn_connection *connection, dn_path path)
{
    dn_frame *frame = take_frame(connection);
    address(frame, DN_HELLO, sizeof dn_this_net_address, (dn_envelope){.source = path.rail});
    memcpy(frame->payload, &dn_this_net_address, sizeof dn_this_net_address);
    bool posted = post(frame, path);
    if (!posted)
        give_back(frame);
    return posted;
}
