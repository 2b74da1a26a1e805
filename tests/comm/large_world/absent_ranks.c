/* The ranks of the pretended world, as the real one hears them on the network. All do just what it does.
 *
 * What it sends to a rank, that rank also sends to it. A collective need not be so even, so there each
 * receive that it posts is answered with its own contribution, repeated to fill the buffer. That is right for
 * a barrier, an allgather, and reductions such as a minimum. */
#include "check.h"
#include "p2p/protocol.h"
#include "provider.h"
#include "transport/fabric/connection.h"
#include "world.h"

enum { MOST_CONTACTS = 256, LONGEST_CONTRIBUTION = 1024 };

typedef struct {
    int rank;
    uint32_t sent, received; /* in the connection's sequence */
} contact;

static contact contacts[MOST_CONTACTS];
static int contact_count;

/* A packet on its way to the real rank. */
typedef struct {
    dn_list_link link;
    dn_wire_header header;
    char payload[];
} reply;

static dn_list replies;

/* The first message of the real rank's latest collective. */
static struct {
    dn_envelope envelope;
    size_t size;
    char bytes[LONGEST_CONTRIBUTION];
} contribution;

/* What is left of the long message that the real rank is receiving. */
static struct {
    contact *sender;
    dn_range rest;
} stream;

int count_contacts(void)
{
    return contact_count;
}

static dn_name name_of(const contact *absent)
{
    return dn_name_of(dn_name_job(dn_this_net_address.name), absent->rank);
}

/* The caller fills in the payload. */
static char *send_from(contact *absent, uint32_t kind, dn_envelope envelope, size_t size)
{
    reply *packet = malloc(sizeof *packet + size);
    packet->header = (dn_wire_header){.key = dn_this_net_address.key,
                                      .sender = name_of(absent),
                                      .sequence = absent->sent,
                                      .ack = absent->received,
                                      .kind = kind,
                                      .size = (uint32_t)size,
                                      .envelope = envelope};
    absent->sent += dn_weight_of(&packet->header);
    dn_list_append(&replies, &packet->link);
    return packet->payload;
}

/* A new contact greets the real rank, and so has opened the connection before its first packet arrives. */
static contact *find_contact(int rank)
{
    for (int i = 0; i < contact_count; i++)
        if (contacts[i].rank == rank)
            return &contacts[i];
    if (contact_count == MOST_CONTACTS)
        FAIL("the rank talks to more than %d others", MOST_CONTACTS);
    contact *absent = &contacts[contact_count++];
    absent->rank = rank;
    dn_net_address address = address_of_absent(rank, dn_this_net_address);
    memcpy(send_from(absent, DN_HELLO, (dn_envelope){0}, sizeof address), &address, sizeof address);
    return absent;
}

/* ---- Collectives ---- */

static bool is_collective(dn_envelope envelope)
{
    return envelope.context % DN_SUBCONTEXT_COUNT == DN_SUBCONTEXT_COLLECTIVE;
}

/* As in coll/messages.c, a message's context tells its collective and its sender. */
static bool is_of_latest_collective(dn_envelope envelope, int sender)
{
    enum { SENDER_STEP = 2 * DN_SUBCONTEXT_COUNT };
    return envelope.context == contribution.envelope.context + (dn_context)(sender - REAL_RANK) * SENDER_STEP;
}

static void note_contribution(const dn_held_header *header, const void *payload)
{
    if (is_of_latest_collective(header->envelope, REAL_RANK))
        return;
    CHECK(header->size <= LONGEST_CONTRIBUTION);
    contribution.envelope = header->envelope;
    contribution.size = header->size;
    memcpy(contribution.bytes, payload, header->size);
}

static void repeat_contribution(char *payload, size_t offset, size_t size)
{
    for (size_t i = 0; i < size; i++)
        payload[i] = contribution.bytes[(offset + i) % contribution.size];
}

static void continue_stream(void)
{
    dn_range *rest = &stream.rest;
    size_t size = dn_min(rest->size, (uint64_t)DN_LARGEST_PAYLOAD);
    repeat_contribution(
        send_from(stream.sender, DN_DATA, dn_envelope_for_request(rest->receive, rest->offset), size),
        rest->offset, size);
    rest->offset += size;
    rest->size -= size;
}

static void answer_receive(const dn_request *receive)
{
    const dn_peer *sender = receive->state;
    if (!is_of_latest_collective(receive->entry.envelope, dn_name_rank(sender->name)))
        return; /* until the real rank has contributed */
    contact *absent = find_contact(dn_name_rank(sender->name));
    dn_envelope wanted = contribution.envelope;
    wanted.context = receive->entry.envelope.context;

    size_t size = dn_buffer_size(&receive->buffer);
    if (size <= DN_EAGER_LIMIT) {
        repeat_contribution(send_from(absent, DN_EAGER, wanted, size), 0, size);
    } else {
        dn_rendezvous_info info = {.rts = {.sender = name_of(absent), .size = size}};
        memcpy(send_from(absent, DN_RTS, wanted, sizeof info), &info, sizeof info);
    }
}

/* One at a time, so that each has left the matcher before the next look. */
static void answer_if_collective(dn_entry *receive)
{
    if (dn_list_is_empty(&replies) && is_collective(receive->envelope))
        answer_receive(dn_container_of(receive, dn_request, entry));
}

static void answer_hashed(dn_map_entry *entry, void *unused)
{
    (void)unused;
    answer_if_collective(dn_container_of(entry, dn_entry, hashed));
}

static void answer_a_collective_receive(void)
{
    dn_map_visit(&dn_main_vci->matcher.posted, answer_hashed, NULL);
    dn_list_each (link, &dn_main_vci->matcher.line)
        answer_if_collective(dn_entry_of(link));
}

/* ---- The network ---- */

static void mirror(contact *absent, const dn_held_header *header, const void *payload)
{
    dn_envelope envelope = header->envelope;
    if (header->kind == DN_EAGER)
        envelope.source = absent->rank;
    else /* an active message, which names its sender there */
        envelope.context = name_of(absent);
    memcpy(send_from(absent, header->kind, envelope, header->size), payload, header->size);
}

static void answer(contact *absent, const dn_held_header *header, const dn_rendezvous_info *info)
{
    switch (header->kind) {
    case DN_HELLO:
    case DN_WELCOME:
    case DN_ACK:
    case DN_HEAD:
        return;
    case DN_RTS: /* only collectives have long messages, and nobody needs their bytes */
        memset(send_from(absent, DN_CTS, dn_envelope_for_request(info->rts.send, 0), sizeof *info), 0,
               sizeof *info);
        return;
    case DN_CTS:
        stream.sender = absent;
        stream.rest = info->range;
        return;
    case DN_CONFIRM:
    case DN_SETTLE:
        break;
    default:
        if (header->kind == DN_EAGER && is_collective(header->envelope))
            note_contribution(header, info);
        else
            mirror(absent, header, info);
    }
    send_from(absent, DN_ACK, (dn_envelope){0}, 0);
}

static void take_packet(const void *bytes)
{
    const dn_wire_header *header = bytes;
    const char *payload = (const char *)(header + 1);
    contact *absent = find_contact((int)header->key);
    absent->received += dn_weight_of(header);
    if (header->kind != DN_BUNDLE) {
        answer(absent, &(dn_held_header){header->kind, header->size, header->envelope},
               (const void *)payload);
        return;
    }
    for (size_t done = 0; done < header->size;) {
        const dn_held_header *held = (const void *)(payload + done);
        answer(absent, held, (const void *)(held + 1));
        done += dn_held_size(held);
    }
}

static void deliver_one_packet(void)
{
    if (dn_list_is_empty(&replies))
        stream.rest.size > 0 ? continue_stream() : answer_a_collective_receive();
    if (dn_list_is_empty(&replies))
        return;
    reply *packet = dn_container_of(replies.first, reply, link);
    dn_list_remove(&replies, &packet->link);
    provider_deliver(&packet->header, sizeof packet->header + packet->header.size);
    free(packet);
}

void start_absent_ranks(void)
{
    provider_on_send = take_packet;
    provider_on_idle = deliver_one_packet;
}
