/* transport/fabric/receive.c: packets from the network: whose they are, and in which order they count. */
#include <string.h>

#include "base/counters.h"
#include "base/error.h"
#include "base/memory.h"
#include "transport/fabric/connection.h"

typedef struct {
    dn_list_link link; /* first, since the connection frees it through this */
    dn_wire_header header;
    char payload[];
} early_packet;

/* A sender keeps to its window, but for a few packets of the network's own. It widens that only on a stream,
 * where nothing is early. */
enum { MOST_EARLY = 4 * DN_WINDOW };

/* They last as long as the process. Once the provider has closed, a leak checker finds them only here. */
static dn_list receivers;
static dn_list unposted_frames;
static bool has_told_of_congestion;

static bool is_congested(void)
{
    return atomic_load_explicit(&dn_this_peer->control_block->congested, memory_order_relaxed);
}

/* Remote senders cannot read this process's control block. */
static void tell_of_congestion(dn_connection *connection, bool congested)
{
    if (connection->is_open && connection->was_told_of_congestion != congested) {
        connection->was_told_of_congestion = congested;
        has_told_of_congestion |= congested;
        dn_connection_tell(connection, congested ? DN_CONGESTED : DN_RELIEVED);
    }
}

static void pass_up(dn_connection *connection, dn_held_header header, const char *payload)
{
    dn_arrival arrival = {connection->net_address.name, header.kind, header.size, header.envelope, payload};
    if (header.kind != DN_PACKET_CONTROL_MESSAGE) {
        connection->taken++;
        connection->is_resting = false;
        dn_fabric_has_news = true;
    }
    if (!dn_fabric_above.take(&arrival))
        dn_connection_fail(connection, "it sent a packet that makes no sense");
    if (dn_unlikely(is_congested()))
        tell_of_congestion(connection, true);
}

static void take_bundle(dn_connection *connection, const char *next, size_t left)
{
    for (dn_held_header header; left >= sizeof header;) {
        memcpy(&header, next, sizeof header);
        if (dn_held_size(&header) > left)
            break;
        pass_up(connection, header, next + sizeof header);
        next += dn_held_size(&header);
        left -= dn_held_size(&header);
    }
    if (left > 0)
        dn_connection_fail(connection, "it sent a bundle that ends within a packet");
}

static void take_in_turn(dn_connection *connection, const dn_wire_header *header, const char *payload)
{
    connection->received += dn_weight_of(header);
    switch (header->kind) {
    case DN_CONGESTED:
    case DN_RELIEVED:
        connection->control_block.congested = header->kind == DN_CONGESTED;
        break;
    case DN_SETTLE:
        dn_leave_take_settle(connection, header->envelope);
        break;
    case DN_CONFIRM:
        if (connection->is_open)
            dn_connection_tell(connection, DN_ACK);
        break;
    case DN_GOODBYE:
        dn_connection_end(connection);
        break;
    case DN_BUNDLE:
        take_bundle(connection, payload, header->size);
        break;
    default:
        pass_up(connection, (dn_held_header){header->kind, header->size, header->envelope}, payload);
    }
}

static void keep_early(dn_connection *connection, const dn_wire_header *header, const char *payload)
{
    if (connection->early_weight >= MOST_EARLY) {
        dn_connection_fail(connection, "it sent too many packets out of turn");
        return;
    }
    connection->early_weight += dn_weight_of(header);
    early_packet *packet = dn_allocate(sizeof *packet + header->size);
    packet->header = *header;
    memcpy(packet->payload, payload, header->size);
    dn_list_append(&connection->early, &packet->link);
}

static bool take_next_early(dn_connection *connection)
{
    dn_list_each (link, &connection->early) {
        early_packet *packet = dn_container_of(link, early_packet, link);
        if (packet->header.sequence == connection->received) {
            dn_list_remove(&connection->early, link);
            connection->early_weight -= dn_weight_of(&packet->header);
            take_in_turn(connection, &packet->header, packet->payload);
            free(packet);
            return true;
        }
    }
    return false;
}

static void take_from(dn_connection *connection, const dn_wire_header *header, const char *payload)
{
    connection->is_lively = true;
    if (dn_is_before(connection->confirmed, header->ack) && !dn_is_before(connection->sent, header->ack))
        connection->confirmed = header->ack;
    if (dn_is_before(connection->announced, header->sequence))
        connection->announced = header->sequence;
    if (header->kind >= DN_HELLO)
        return;
    if (dn_likely(header->sequence == connection->received)) {
        take_in_turn(connection, header, payload);
        while (take_next_early(connection))
            continue;
        if (connection->received - connection->acknowledged >= DN_WINDOW / 4 && connection->is_open)
            dn_connection_tell(connection, DN_ACK);
    } else if (header->sequence - connection->received < MOST_EARLY) {
        keep_early(connection, header, payload);
    }
}

static bool is_of_the_program(uint32_t kind)
{
    return kind == DN_BUNDLE || (kind < DN_CONGESTED && kind != DN_PACKET_CONTROL_MESSAGE);
}

/* A sender that does not know that it was given up would wait for ever. */
static void take_along(dn_connection *connection, const dn_wire_header *header, const char *payload)
{
    if (!connection)
        return;
    if (dn_likely(!dn_connection_has_ended(connection)))
        take_from(connection, header, payload);
    else if (connection->control_block.was_given_up && is_of_the_program(header->kind))
        dn_watch_refuse_arrival(connection);
}

/* Acts on bytes that anybody may have sent. */
static void take(int rail, const void *bytes, size_t size)
{
    dn_wire_header header;
    const char *payload = (const char *)bytes + sizeof header;
    if (size >= sizeof header)
        memcpy(&header, bytes, sizeof header);
    if (size < sizeof header || header.key != dn_this_net_address.key || dn_wire_size(&header) != size)
        dn_counter_add(DN_COUNT_STRANGE_PACKETS, 1);
    else if (dn_is_of_handshake(header.kind))
        dn_handshake_take(rail, &header, payload);
    else
        take_along(dn_connection_find(header.sender), &header, payload);
}

static size_t room_of_a_receive(void)
{
    return dn_ofi_packs_receives ? DN_MULTI_RECEIVE_SIZE - sizeof(dn_wire_header) : dn_largest_arrival();
}

static void post(dn_frame *frame)
{
    dn_work work = {&frame->operation, &frame->header, sizeof frame->header + room_of_a_receive(),
                    &frame->memory_region};
    dn_posting posting = dn_ofi_receive(frame->rail, work);
    if (posting == DN_REFUSED)
        dn_fatal("%s", dn_error_detail());
    if (posting == DN_TRY_LATER)
        dn_list_append(&unposted_frames, &frame->link);
}

/* A stranger can make a receive fail, by sending too much. A peer's lost packet shows as a gap. */
static void finish(dn_operation *operation, size_t bytes, const char *failure)
{
    dn_frame *frame = dn_container_of(operation, dn_frame, operation);
    if (failure || bytes > sizeof frame->header + dn_largest_arrival())
        dn_counter_add(DN_COUNT_STRANGE_PACKETS, 1);
    else if (!operation->take_part)
        take(frame->rail, &frame->header, bytes);
    post(frame);
}

/* A stranger's packet may have an odd length, and the layers above expect theirs aligned. */
static void take_part(dn_operation *operation, const void *bytes, size_t size)
{
    if (size > sizeof(dn_wire_header) + dn_largest_arrival()) {
        dn_counter_add(DN_COUNT_STRANGE_PACKETS, 1);
        return;
    }
    void *copy = (uintptr_t)bytes % _Alignof(dn_wire_header) ? dn_duplicate(bytes, size) : NULL;
    take(dn_container_of(operation, dn_frame, operation)->rail, copy ? copy : bytes, size);
    free(copy);
}

void dn_receives_start(void)
{
    for (int i = 0; i < dn_this_net_address.rails * dn_ofi_receives(); i++) {
        dn_frame *frame = dn_frame_new(room_of_a_receive());
        frame->operation.finish = finish;
        frame->operation.take_part = dn_ofi_packs_receives ? take_part : NULL;
        frame->rail = i / dn_ofi_receives();
        dn_list_append(&receivers, &frame->receiver);
        post(frame);
    }
}

void dn_receives_advance(void)
{
    dn_list due = unposted_frames;
    unposted_frames = (dn_list){0};
    dn_list_each (link, &due)
        post(dn_container_of(link, dn_frame, link));

    if (has_told_of_congestion && !is_congested()) {
        has_told_of_congestion = false;
        dn_list_each (link, &dn_connections)
            tell_of_congestion(dn_container_of(link, dn_connection, link), false);
    }
}
