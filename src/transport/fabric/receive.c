/* transport/fabric/receive.c: packets from the network: whose they are, and in which order they count. */
#include <string.h>

#include "base/counters.h"
#include "base/error.h"
#include "base/memory.h"
#include "transport/fabric/route.h"

typedef struct {
    dn_link link; /* first, since the route frees it through this */
    dn_header header;
    char payload[];
} early_packet;

/* A sender keeps to its window, but for a few packets of the network's own. */
enum { MOST_EARLY = 4 * DN_WINDOW };

/* They last as long as the process. Once the provider has closed, a leak checker finds them only here. */
static dn_list receivers;
static dn_list unposted_frames;
static bool has_told_of_congestion;

static bool is_congested(void)
{
    return atomic_load_explicit(&dn_this_peer->nameplate->congested, memory_order_relaxed);
}

/* Far senders cannot read this process's nameplate. */
static void tell_of_congestion(dn_route *route, bool congested)
{
    if (route->is_open && route->was_told_of_congestion != congested) {
        route->was_told_of_congestion = congested;
        has_told_of_congestion |= congested;
        dn_route_tell(route, congested ? DN_CONGESTED : DN_RELIEVED);
    }
}

static void pass_up(dn_route *route, const dn_header *header, const char *payload)
{
    dn_arrival arrival = {header->sender, header->kind, header->size, header->envelope, payload};
    if (header->kind != DN_PACKET_ASIDE) {
        route->taken++;
        route->is_resting = false;
        dn_fabric_has_news = true;
    }
    if (!dn_fabric_pass_up(&arrival))
        dn_route_fail(route, "it sent a packet that makes no sense");
    if (dn_unlikely(is_congested()))
        tell_of_congestion(route, true);
}

static void take_in_turn(dn_route *route, const dn_header *header, const char *payload)
{
    route->received += dn_weight_of(header);
    switch (header->kind) {
    case DN_CONGESTED:
    case DN_RELIEVED:
        route->nameplate.congested = header->kind == DN_CONGESTED;
        break;
    case DN_SETTLE:
    case DN_CONFIRM:
        route->is_resting |= header->kind == DN_SETTLE;
        if (route->is_open)
            dn_route_tell(route, DN_RECEIPT);
        break;
    case DN_GOODBYE:
        dn_route_end(route);
        break;
    default:
        pass_up(route, header, payload);
    }
}

static void keep_early(dn_route *route, const dn_header *header, const char *payload)
{
    if (route->early_weight >= MOST_EARLY) {
        dn_route_fail(route, "it sent too many packets out of turn");
        return;
    }
    route->early_weight += dn_weight_of(header);
    early_packet *packet = dn_allocate(sizeof *packet + header->size);
    packet->header = *header;
    memcpy(packet->payload, payload, header->size);
    dn_list_append(&route->early, &packet->link);
}

static bool take_next_early(dn_route *route)
{
    dn_list_each (link, &route->early) {
        early_packet *packet = dn_container_of(link, early_packet, link);
        if (packet->header.sequence == route->received) {
            dn_list_remove(&route->early, link);
            route->early_weight -= dn_weight_of(&packet->header);
            take_in_turn(route, &packet->header, packet->payload);
            free(packet);
            return true;
        }
    }
    return false;
}

static void take_from(dn_route *route, const dn_header *header, const char *payload)
{
    route->is_lively = true;
    if (dn_is_before(route->confirmed, header->receipt) && !dn_is_before(route->sent, header->receipt))
        route->confirmed = header->receipt;
    if (dn_is_before(route->announced, header->sequence))
        route->announced = header->sequence;
    if (header->kind >= DN_HELLO)
        return;
    if (dn_likely(header->sequence == route->received)) {
        take_in_turn(route, header, payload);
        while (take_next_early(route))
            continue;
        if (route->received - route->receipted >= DN_WINDOW / 4 && route->is_open)
            dn_route_tell(route, DN_RECEIPT);
    } else if (header->sequence - route->received < MOST_EARLY) {
        keep_early(route, header, payload);
    }
}

/* A sender that does not know that it was given up would wait for ever. */
static void take_along(dn_route *route, const dn_header *header, const char *payload)
{
    if (!route)
        return;
    if (dn_likely(!dn_route_has_ended(route)))
        take_from(route, header, payload);
    else if (route->nameplate.was_given_up && header->kind < DN_CONGESTED && header->kind != DN_PACKET_ASIDE)
        dn_watch_refuse_arrival(route);
}

/* Acts on bytes that anybody may have sent. */
static void take(int rail, const void *bytes, size_t size)
{
    dn_header header;
    const char *payload = (const char *)bytes + sizeof header;
    if (size >= sizeof header)
        memcpy(&header, bytes, sizeof header);
    if (size < sizeof header || header.key != dn_this_card.key || header.size != size - sizeof header)
        dn_counter_add(DN_COUNT_STRANGE_PACKETS, 1);
    else if (header.kind == DN_HELLO || header.kind == DN_WELCOME)
        dn_handshake_take(rail, &header, payload);
    else
        take_along(dn_route_find(header.sender), &header, payload);
}

static void post(dn_frame *frame)
{
    dn_work work = {&frame->operation, &frame->header, sizeof frame->header + sizeof frame->payload,
                    &frame->exposure};
    dn_posting posting = dn_endpoint_receive(frame->rail, work);
    if (posting == DN_REFUSED)
        dn_fatal("%s", dn_error_detail());
    if (posting == DN_TRY_LATER)
        dn_list_append(&unposted_frames, &frame->link);
}

/* A stranger can make a receive fail, by sending too much. A peer's lost packet shows as a gap. */
static void finish(dn_operation *operation, size_t bytes, const char *failure)
{
    dn_frame *frame = dn_container_of(operation, dn_frame, operation);
    if (failure || bytes > sizeof frame->header + sizeof frame->payload)
        dn_counter_add(DN_COUNT_STRANGE_PACKETS, 1);
    else
        take(frame->rail, &frame->header, bytes);
    post(frame);
}

void dn_receives_start(void)
{
    for (int i = 0; i < dn_this_card.rails * DN_RECEIVES_POSTED; i++) {
        dn_frame *frame = dn_frame_new();
        frame->operation.finish = finish;
        frame->rail = i / DN_RECEIVES_POSTED;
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
        dn_list_each (link, &dn_routes)
            tell_of_congestion(dn_container_of(link, dn_route, link), false);
    }
}
