/* Packets from two remote processes, from their handshake on, mixed with this process's sends and receives.
 */
#include "harness.h"
#include "provider.h"

#include "base/counters.h"
#include "base/status.h"
#include "p2p/active_message.h"
#include "p2p/network.h"
#include "p2p/protocol.h"
#include "transport/fabric/connection.h"

enum { PACKET, FULL_PACKET, RECEIVE, SEND, CANCEL, TOGGLE_BUSY, LONG_PACKET, ACTIONS };
enum {
    PEERS = 2,
    REMOTE_JOB = 0,
    MOST_REQUESTS = 8,
    MOST_PACKETS = 256,
    SIZE_UNIT = 2305,
    LONG_SIZE = DN_LARGEST_PAYLOAD + SIZE_UNIT
};

/* A header is given as its difference from a sound one: its key, its size and its sequence number are right
 * when they are 0. A reply names a request by its place among `requests`. */
typedef struct {
    dn_wire_header header;
    char payload[LONG_SIZE];
} packet;

typedef struct {
    uint8_t size, is_in_units, is_scattered;
    dn_envelope envelope;
} operation;

static dn_peer *peers[PEERS];
static dn_type *scattered;
static dn_request requests[MOST_REQUESTS];
static int request_count;

/* The real handlers have harnesses of their own. */
static bool refuse(dn_name sender, const char *bytes, size_t size)
{
    (void)sender, (void)bytes, (void)size;
    return false;
}

void harness_start(void)
{
    for (dn_am_kind kind = DN_AM_WAKE + 1; kind < DN_AM_KINDS; kind++)
        dn_am_register(kind, refuse);
    MPI_Datatype type;
    MPI_Init(NULL, NULL);
    MPI_Type_create_resized(MPI_BYTE, 0, 2, &type);
    MPI_Type_commit(&type);
    scattered = dn_handle_find((uintptr_t)type, DN_KIND_TYPE);
    provider_can_gather = true;
    REQUIRE(dn_network_join() == MPI_SUCCESS);
}

static dn_net_address net_address_of(int rank)
{
    dn_net_address net_address = {dn_name_of(REMOTE_JOB, rank), .job_size = PEERS + 1, .rails = 2,
                                  .provider = "tcp"};
    net_address.address_size = dn_this_net_address.address_size;
    return net_address;
}

/* The provider finishes one operation at each look, and not each is news. */
static void settle(void)
{
    while (dn_progress() || dn_operations_in_flight > 0)
        continue;
}

/* Only a handshake may come from a process that has not been met. */
static void deliver(input bytes, int action)
{
    static packet it;
    dn_wire_header *header = &it.header;
    TAKE(&bytes, *header);
    size_t size = action == LONG_PACKET ? LONG_SIZE : action == FULL_PACKET ? DN_LARGEST_PAYLOAD : bytes.size;
    take_bytes(&bytes, it.payload, size);
    if (header->kind != DN_HELLO && header->kind != DN_WELCOME)
        header->sender %= PEERS;
    const dn_connection *connection = dn_connection_find(header->sender);
    header->key ^= dn_this_net_address.key;
    header->size ^= size;
    header->sequence += connection ? connection->received : 0;
    bool is_reply = header->kind == DN_CTS || header->kind == DN_DATA || header->kind == DN_CANCELLED;
    if (is_reply && header->envelope.context < (uint64_t)request_count)
        header->envelope.context = requests[header->envelope.context].request_id;
    provider_deliver(&it, sizeof *header + size);
}

/* Each buffer has memory of exactly its size. */
static void start(input bytes, bool is_send)
{
    operation wanted;
    TAKE(&bytes, wanted);
    if (request_count == MOST_REQUESTS)
        return;
    dn_request *request = &requests[request_count++];
    size_t size = wanted.size * (size_t)(wanted.is_in_units ? SIZE_UNIT : 1);
    dn_buffer data = dn_bytes(dn_allocate_zeroed(wanted.is_scattered ? 2 : 1, size), size);
    data.type = wanted.is_scattered ? scattered : data.type;
    *request = (dn_request){0};
    wanted.envelope.context = dn_context_on_vci(wanted.envelope.context, DN_MAIN_VCI);
    if (is_send)
        dn_send_start(request, &data, peers[wanted.envelope.context % PEERS], wanted.envelope);
    else
        dn_receive_start(request, &data, wanted.envelope);
}

static void cancel(dn_request *request)
{
    if (!dn_receive_cancel(request))
        dn_send_cancel(request);
}

static void act(int action, input bytes)
{
    if (action == PACKET || action == FULL_PACKET || action == LONG_PACKET)
        deliver(bytes, action);
    else if (action == RECEIVE || action == SEND)
        start(bytes, action == SEND);
    else if (action == TOGGLE_BUSY)
        provider_is_busy = !provider_is_busy;
    else if (request_count > 0)
        cancel(&requests[bytes.size % request_count]);
    settle();
}

/* ---- Afterwards the peers behave, and that must end every request. ---- */

static void say(dn_request *request, uint32_t kind, size_t offset, size_t size)
{
    static const char zeroes[DN_LARGEST_PAYLOAD];
    dn_envelope envelope = dn_envelope_for_request(request->request_id, offset);
    REQUIRE(dn_fabric_above.take(&(dn_arrival){request->peer->name, kind, size, envelope, zeroes}));
    settle();
}

static void finish(dn_request *request)
{
    if (!dn_request_is_complete(request) && !dn_receive_cancel(request) && request->stage == DN_MATCHED) {
        request->peer->headless = request; /* a later RTS may have taken its place */
        say(request, DN_HEAD, 0, DN_LARGEST_PAYLOAD);
    }
    if (!dn_request_is_complete(request) && request->stage == DN_AWAITING_CTS)
        say(request, DN_CTS, 0, sizeof(dn_rendezvous_info));
    while (!dn_request_is_complete(request))
        say(request, DN_DATA, dn_status_bytes(&request->status) - request->remaining,
            dn_min(request->remaining, DN_LARGEST_PAYLOAD));
    free(request->buffer.base);
}

static void drop_the_unexpected(void)
{
    for (dn_envelope oldest; dn_messages_list(1, &oldest) > 0; settle()) {
        dn_request receive;
        dn_buffer nowhere = dn_bytes(NULL, 0);
        dn_message_receive_start(&receive, &nowhere, dn_message_take(oldest, &(MPI_Status){0}));
        REQUIRE(dn_request_is_complete(&receive));
    }
}

/* False if a connection has failed. */
static bool end_connections(void)
{
    bool are_sound = true;
    dn_list_each (link, &dn_connections) {
        dn_connection *connection = dn_container_of(link, dn_connection, link);
        are_sound &= !connection->failure;
        connection->is_open = true;
        dn_connection_end(connection);
    }
    provider_is_busy = false;
    for (settle(); !dn_list_is_empty(&dn_connections_with_work);)
        settle();
    return are_sound;
}

/* It is sound if nothing was refused, and all requests have completed. */
bool harness_run(input bytes)
{
    int64_t strange = dn_counter_read(DN_COUNT_STRANGE_PACKETS);
    for (int rank = 0; rank < PEERS; rank++) {
        dn_net_address net_address = net_address_of(rank);
        peers[rank] = dn_peer_meet(&net_address);
        dn_connection_to(peers[rank]);
    }
    uint8_t action;
    input step;
    for (int count = 0; count < MOST_PACKETS && take_step(&bytes, &action, &step); count++)
        act(action % ACTIONS, step);

    bool is_sound = dn_counter_read(DN_COUNT_STRANGE_PACKETS) == strange;
    for (int i = 0; i < request_count; i++)
        is_sound &= dn_request_is_complete(&requests[i]);
    is_sound &= end_connections();
    for (; request_count > 0; request_count--)
        finish(&requests[request_count - 1]);
    drop_the_unexpected();
    for (int rank = 0; rank < PEERS; rank++)
        dn_peer_release(peers[rank]);
    dn_connections_sweep();
    REQUIRE(dn_list_is_empty(&dn_connections));
    return is_sound;
}

/* ---- Seeds ---- */

static void seed_packet(int action, dn_wire_header header, const void *payload, size_t size)
{
    static packet it;
    it.header = header;
    memcpy(it.payload, payload, size);
    seed_step(action, &it, sizeof header + size);
}

static void seed_rendezvous_info(uint32_t kind, dn_rendezvous_info info)
{
    seed_packet(PACKET, (dn_wire_header){.kind = kind}, &info, sizeof info);
}

/* Starts a seed with an open connection, and with one operation. */
static void seed_opening(int action, operation first)
{
    seed_packet(PACKET, (dn_wire_header){.kind = DN_WELCOME}, "", 0);
    seed_step(action, &first, sizeof first);
}

static void seed_receives(void)
{
    seed_opening(RECEIVE, (operation){.size = 8, .envelope = {0, MPI_ANY_SOURCE, MPI_ANY_TAG}});
    seed_packet(PACKET, (dn_wire_header){.kind = DN_EAGER, .sequence = 1}, "second", 6);
    seed_packet(PACKET, (dn_wire_header){.kind = DN_EAGER}, "first", 5);
    seed_packet(PACKET, (dn_wire_header){.kind = DN_PACKET_CONTROL_MESSAGE, .envelope.tag = DN_AM_WAKE}, "",
                0);
    seed_rendezvous_info(DN_RTS, (dn_rendezvous_info){.rts = {.send = 1, .size = 1}});
    seed_rendezvous_info(DN_CANCEL, (dn_rendezvous_info){.rts = {.send = 1}});
    seed_end("eager", true);

    seed_opening(RECEIVE, (operation){.size = 8, .is_scattered = true});
    seed_rendezvous_info(DN_RTS, (dn_rendezvous_info){.rts = {.size = 6}});
    seed_packet(PACKET, (dn_wire_header){.kind = DN_DATA}, "abc", 3);
    seed_packet(PACKET, (dn_wire_header){.kind = DN_DATA, .envelope = dn_envelope_for_request(0, 3)}, "def",
                3);
    seed_end("pieces", true);

    seed_opening(RECEIVE, (operation){.size = 8});
    seed_rendezvous_info(DN_RTS, (dn_rendezvous_info){.rts = {.size = 6}});
    seed_packet(PACKET, (dn_wire_header){.kind = DN_DATA}, "too long", 8);
    seed_end("piece past the end", false);

    seed_opening(RECEIVE, (operation){.size = 64, .is_in_units = true});
    seed_rendezvous_info(DN_RTS, (dn_rendezvous_info){.rts = {.size = 1 << 20, .reach = DN_AFTER_HEAD}});
    seed_packet(FULL_PACKET, (dn_wire_header){.kind = DN_HEAD}, "", 0);
    seed_end("head and read", true);

    struct {
        dn_rts rts;
        dn_send_signature_size signature_size;
        char signature[4], data[4];
    } signed_sends = {{.size = 4, .reach = DN_IN_PACKET}, 4, "abc", "def"};
    seed_opening(RECEIVE, (operation){.size = 8});
    seed_packet(PACKET, (dn_wire_header){.kind = DN_RTS}, &signed_sends, sizeof signed_sends);
    seed_end("stamped", true);
}

static void seed_sends(void)
{
    const operation long_send = {.size = 255, .is_in_units = true};
    seed_opening(SEND, long_send);
    seed_rendezvous_info(DN_CTS, (dn_rendezvous_info){.range.size = 2 * (size_t)DN_LARGEST_PAYLOAD});
    seed_end("accepted", true);

    seed_opening(SEND, long_send);
    seed_rendezvous_info(DN_CTS, (dn_rendezvous_info){.range.size = 1 << 20});
    seed_end("more accepted than offered", false);

    seed_opening(SEND, long_send);
    SEED_STEP(CANCEL, "");
    seed_rendezvous_info(DN_CANCELLED, (dn_rendezvous_info){0});
    seed_end("cancelled", true);
}

static void seed_long_packets(void)
{
    const operation longer_than_a_frame = {.size = 64, .is_in_units = true};
    seed_opening(RECEIVE, longer_than_a_frame);
    seed_packet(LONG_PACKET, (dn_wire_header){.kind = DN_EAGER}, "", 0);
    SEED_STEP(TOGGLE_BUSY, "");
    seed_step(SEND, &longer_than_a_frame, sizeof longer_than_a_frame);
    SEED_STEP(CANCEL, "x");
    SEED_STEP(TOGGLE_BUSY, "");
    seed_step(SEND, &(operation){.size = 64, .is_in_units = true, .is_scattered = true}, sizeof(operation));
    seed_end("long and eager", true);

    seed_opening(SEND, (operation){0});
    seed_packet(LONG_PACKET, (dn_wire_header){.kind = DN_PACKET_DEFERRABLE, .envelope.tag = DN_AM_WAKE}, "",
                0);
    seed_end("long and no message", false);
}

typedef struct {
    dn_held_header first;
    char payload[8];
    dn_held_header last;
} bundle;

static void seed_bundle(const char *name, dn_held_header last, size_t size, bool is_sound)
{
    seed_opening(RECEIVE, (operation){.size = 8});
    seed_packet(PACKET, (dn_wire_header){.kind = DN_BUNDLE}, &(bundle){{DN_EAGER, 5}, "first", last}, size);
    seed_end(name, is_sound);
}

static void seed_bundles(void)
{
    const dn_held_header wake = {DN_PACKET_DEFERRABLE, .envelope.tag = DN_AM_WAKE};
    seed_bundle("bundle", wake, sizeof(bundle), true);
    seed_bundle("bundle that ends in a header", wake, sizeof(bundle) - 1, false);
    seed_bundle("bundle that ends in a payload", (dn_held_header){DN_EAGER, 1}, sizeof(bundle), false);
    seed_bundle("bundle with a huge size", (dn_held_header){DN_EAGER, UINT32_MAX}, sizeof(bundle), false);
    seed_bundle("bundle in a bundle", (dn_held_header){DN_BUNDLE}, sizeof(bundle), false);
    seed_bundle("goodbye in a bundle", (dn_held_header){DN_GOODBYE}, sizeof(bundle), false);
}

void harness_seeds(void)
{
    seed_receives();
    seed_sends();
    seed_long_packets();
    seed_bundles();

    dn_net_address net_address = net_address_of(PEERS);
    SEED_STEP(TOGGLE_BUSY, "");
    seed_packet(PACKET, (dn_wire_header){.sender = net_address.name, .kind = DN_HELLO}, &net_address,
                sizeof net_address);
    for (uint32_t kind = DN_CONGESTED; kind <= DN_GOODBYE; kind++)
        seed_packet(PACKET, (dn_wire_header){.kind = kind}, "", 0);
    seed_end("greeting and goodbye", true);

    for (int count = 0; count < MOST_PACKETS; count++)
        seed_packet(FULL_PACKET, (dn_wire_header){.kind = DN_EAGER, .sequence = 1}, "", 0);
    seed_end("one early packet again and again", false);

    seed_packet(PACKET, (dn_wire_header){.key = 1, .kind = DN_EAGER}, "", 0);
    seed_end("wrong key", false);
}
