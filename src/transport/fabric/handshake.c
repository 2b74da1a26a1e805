/* transport/fabric/handshake.c: opening a connection, along the first of a peer's addresses that answers. */
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "transport/fabric/connection.h"
#include "transport/fabric/sockets.h"

/* An address that works answers well within this, unless its process is busy. Then another try does no harm.
 */
#define PATIENCE_WITH_AN_ADDRESS (250 * DN_MILLISECOND)

unsigned dn_rails_in_use;

static dn_path path_between(int own_rail, dn_connection *connection, int its_rail)
{
    const dn_net_address *net_address = &connection->net_address;
    int card = dn_ofi_card_of(own_rail);
    if (!(connection->resolved[card] & 1U << its_rail) &&
        !dn_ofi_resolve(card, dn_net_address_on_rail(net_address, its_rail), net_address->address_size,
                        &connection->addresses[card][its_rail]))
        dn_fatal("libfabric does not accept the address of rank %d on %s", dn_name_rank(net_address->name),
                 net_address->host);
    connection->resolved[card] |= 1U << its_rail;
    return (dn_path){own_rail, its_rail, connection->addresses[card][its_rail]};
}

/* All cards within a subnet of the usual size are alike, so that the nearest is taken. */
static int likeness_to(const void *address, int rail)
{
    int subnet_bits = dn_this_net_address.address_size == sizeof(struct sockaddr_in) ? 24 : 64;
    int bits = dn_address_likeness(address, dn_net_address_on_rail(&dn_this_net_address, rail));
    return dn_ofi_is_tcp ? bits : dn_min(bits, subnet_bits);
}

/* The one that is most likely to be on the same network. */
static int rail_towards(const void *address)
{
    int best = 0;
    for (int rail = 1; rail < dn_this_net_address.rails && dn_ofi_has_ip_addresses; rail++)
        if (likeness_to(address, rail) > likeness_to(address, best))
            best = rail;
    return best;
}

/* A container bridge has the same address on every node, and so is tried last. */
static int turn_of(const dn_net_address *net_address, int rail)
{
    if (!dn_ofi_is_tcp)
        return rail;
    int turn = 0;
    bool is_also_ours =
        dn_net_address_has_host(&dn_this_net_address, dn_net_address_on_rail(net_address, rail));
    for (int other = 0; other < net_address->rails; other++) {
        bool other_is_ours =
            dn_net_address_has_host(&dn_this_net_address, dn_net_address_on_rail(net_address, other));
        turn += other_is_ours == is_also_ours ? other < rail : is_also_ours;
    }
    return turn;
}

void dn_handshake_advance(dn_connection *connection)
{
    int64_t now = dn_now();
    if (now < connection->next_greeting)
        return;
    if (!dn_connection_has_net_address(connection))
        dn_connection_seek_net_address(connection);
    if (!connection->first_greeting)
        connection->first_greeting = now;
    /* Each try at an address that refuses costs a connection, so they grow rarer. */
    int64_t waited = now - connection->first_greeting;
    connection->next_greeting = now + dn_min(waited / 8, PATIENCE_WITH_AN_ADDRESS);
    for (int rail = 0; rail < connection->net_address.rails; rail++) {
        if (connection->greeted & 1U << rail ||
            waited < turn_of(&connection->net_address, rail) * PATIENCE_WITH_AN_ADDRESS)
            continue;
        int own_rail = rail_towards(dn_net_address_on_rail(&connection->net_address, rail));
        if (dn_connection_greet(connection, DN_HELLO, path_between(own_rail, connection, rail)))
            connection->greeted |= 1U << rail;
    }
}

/* `known` is NULL, or a connection without a network address. */
static dn_connection *connection_of_greeter(dn_connection *known, const dn_wire_header *header,
                                            const char *payload)
{
    dn_net_address net_address;
    if (header->size != sizeof net_address)
        return NULL;
    memcpy(&net_address, payload, sizeof net_address);
    if (!dn_net_address_is_sound(&net_address) || net_address.name != header->sender ||
        net_address.name == dn_this_net_address.name || !dn_net_address_is_of_own_kind(&net_address))
        return NULL;
    if (known) {
        dn_connection_learn_net_address(known, &net_address);
        return known;
    }
    dn_connections_sweep();
    return dn_connection_add(&net_address);
}

/* ---- The second path ---- */

static bool might_have_second_path(const dn_connection *connection)
{
    return dn_ofi_stripes && connection->is_open && connection->net_address.rails == DN_MOST_CARDS;
}

/* The tries grow rarer, since the two cards may have no way to each other. */
bool dn_handshake_seek_second_path(dn_connection *connection)
{
    if (connection->has_second_path || !might_have_second_path(connection))
        return connection->has_second_path;
    int64_t now = dn_now();
    if (now < connection->next_greeting)
        return false;
    if (!connection->first_greeting)
        connection->first_greeting = now;
    connection->second_path = path_between(!connection->path.rail, connection, !connection->path.its_rail);
    dn_rails_in_use |= 1U << connection->second_path.rail;
    bool has_left = dn_connection_greet(connection, DN_SECOND_HELLO, connection->second_path);
    connection->next_greeting =
        now + (now - connection->first_greeting) / 2 + (has_left ? PATIENCE_WITH_AN_ADDRESS : 0);
    return false;
}

/* Some providers serve a read only for a peer whose address they know. */
static void take_of_second_path(int rail, dn_connection *connection, const dn_wire_header *header)
{
    if (!might_have_second_path(connection))
        return;
    if (header->kind == DN_SECOND_WELCOME) {
        connection->has_second_path = connection->first_greeting != 0; /* it was asked for */
        return;
    }
    path_between(rail, connection, header->envelope.source);
    dn_rails_in_use |= 1U << rail;
    dn_connection_tell(connection, DN_SECOND_WELCOME);
}

/* ---- Either path ---- */

void dn_handshake_take(int rail, const dn_wire_header *header, const char *payload)
{
    dn_connection *connection = dn_connection_find(header->sender);
    if (header->kind == DN_HELLO && !(connection && dn_connection_has_net_address(connection)))
        connection = connection_of_greeter(connection, header, payload);
    if (!connection || (unsigned)header->envelope.source >= connection->net_address.rails)
        return;
    if (header->kind == DN_SECOND_HELLO || header->kind == DN_SECOND_WELCOME) {
        take_of_second_path(rail, connection, header);
        return;
    }
    dn_connection_revive(connection);
    connection->is_lively = true;
    if (!connection->is_open) {
        connection->path = path_between(rail, connection, header->envelope.source);
        connection->is_open = true;
        connection->first_greeting = connection->next_greeting = 0; /* from now on, of the second path */
        free(connection->failure);                                  /* of another address */
        connection->failure = NULL;
        dn_rails_in_use |= 1U << rail;
        if (connection->received != connection->acknowledged) /* packets have overtaken the welcome */
            dn_connection_tell(connection, DN_ACK);
    }
    if (header->kind == DN_HELLO)
        dn_connection_tell(connection, DN_WELCOME);
}
