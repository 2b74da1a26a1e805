/* transport/fabric/send.c: packets on their way to a far peer. */
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "transport/fabric/route.h"

/* A MiB of the largest packets, which keeps a link of 100 Gbit/s busy for 80 microseconds. */
enum { MOST_SENDS_IN_FLIGHT = 16, MOST_SPARE_FRAMES = 64 };

static dn_list spare_frames;
static int spare_count;

dn_frame *dn_frame_new(void)
{
    dn_frame *frame = dn_allocate(sizeof *frame);
    if (!dn_endpoint_register(&frame->header, sizeof frame->header + sizeof frame->payload, 0,
                              &frame->exposure, NULL))
        dn_fatal("libfabric cannot register %zu bytes for packets: is `ulimit -l` too low?", sizeof *frame);
    return frame;
}

static void destroy(dn_frame *frame)
{
    dn_endpoint_unregister(&frame->exposure);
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
    if (failure && !(frame->header.kind == DN_HELLO && frame->route->is_open))
        dn_route_fail(frame->route, failure);
    frame->route->sends_in_flight--;
    dn_operations_in_flight--;
    give_back(frame);
}

static dn_frame *take_frame(dn_route *route)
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
    frame->route = route;
    return frame;
}

static void address(dn_frame *frame, uint32_t kind, uint32_t size, dn_envelope envelope)
{
    dn_route *route = frame->route;
    frame->header =
        (dn_header){route->card.key, dn_this_card.name, route->sent, route->received, kind, size, envelope};
    route->sent += dn_weight_of(&frame->header);
    route->receipted = route->received;
}

/* True when the frame is no longer the caller's. */
static bool post(dn_frame *frame, dn_path path)
{
    dn_route *route = frame->route;
    dn_work work = {&frame->operation, &frame->header, sizeof frame->header + frame->header.size,
                    &frame->exposure};
    bool may_inject = frame->header.kind != DN_RECEIPT; /* whose failure must be traced to its route */
    dn_posting posting = dn_route_has_ended(route) ? DN_INJECTED : dn_endpoint_send(path, work, may_inject);
    if (posting == DN_POSTED_OPERATION)
        route->sends_in_flight++;
    else if (posting == DN_INJECTED)
        give_back(frame);
    return dn_route_note_posting(route, posting);
}

static void submit(dn_frame *frame)
{
    dn_route *route = frame->route;
    if (dn_likely(dn_list_is_empty(&route->frames)) && post(frame, route->path))
        return;
    dn_list_append(&route->frames, &frame->link);
    dn_route_attend(route);
}

void dn_frames_advance(dn_route *route)
{
    dn_list_each (link, &route->frames) {
        dn_list_remove(&route->frames, link);
        if (!post(dn_container_of(link, dn_frame, link), route->path)) {
            dn_list_prepend(&route->frames, link);
            return;
        }
    }
}

char *dn_fabric_reserve(dn_peer *peer)
{
    dn_route *route = dn_route_to(peer);
    if (dn_unlikely(route->nameplate.was_given_up))
        dn_route_revive(route);
    bool has_room = route->is_open && route->sent - route->confirmed < DN_WINDOW &&
                    route->sends_in_flight < MOST_SENDS_IN_FLIGHT && dn_list_is_empty(&route->frames);
    return has_room || dn_route_has_ended(route) ? take_frame(route)->payload : NULL;
}

void dn_fabric_publish(dn_peer *peer, char *payload, uint32_t size, uint32_t kind, dn_envelope envelope)
{
    dn_frame *frame = dn_container_of(payload, dn_frame, payload);
    dn_relay_pass();
    address(frame, kind, size, envelope);
    if (kind != DN_PACKET_ASIDE) {
        if (peer->route->nameplate.was_given_up)
            dn_watch_refuse(peer->route);
        if (!peer->is_on_trial)
            peer->route->needed = peer->route->sent;
        peer->route->put++;
    }
    submit(frame);
}

void dn_route_tell(dn_route *route, uint32_t kind)
{
    dn_frame *frame = take_frame(route);
    address(frame, kind, 0, (dn_envelope){.source = route->path.rail});
    submit(frame);
}

bool dn_route_greet(dn_route *route, dn_path path)
{
    dn_frame *frame = take_frame(route);
    address(frame, DN_HELLO, sizeof dn_this_card, (dn_envelope){.source = path.rail});
    memcpy(frame->payload, &dn_this_card, sizeof dn_this_card);
    bool posted = post(frame, path);
    if (!posted)
        give_back(frame);
    return posted;
}
