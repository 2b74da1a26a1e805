/* transport/fabric/connection.c: the table of connections, and the work that waits on them. */
#include "transport/fabric/connection.h"

#include <string.h>

#include "base/counters.h"
#include "base/error.h"
#include "base/memory.h"
#include "boot/boot.h"

dn_list dn_connections, dn_connections_with_work;
size_t dn_operations_in_flight;

static dn_map connections_by_name;

dn_connection *dn_connection_find(dn_name name)
{
    dn_map_entry *entry = dn_map_find(&connections_by_name, name);
    return entry ? dn_container_of(entry, dn_connection, entry) : NULL;
}

dn_connection *dn_connection_add(const dn_net_address *net_address)
{
    dn_connection *connection = dn_allocate_apart(sizeof *connection);
    connection->net_address = *net_address;
    dn_map_add(&connections_by_name, &connection->entry, net_address->name);
    dn_list_append(&dn_connections, &connection->link);
    dn_counter_add(DN_COUNT_CONNECTIONS, 1);
    return connection;
}

/* Others than socket addresses may differ in length. */
bool dn_net_address_is_of_own_kind(const dn_net_address *net_address)
{
    return !dn_ofi_has_ip_addresses || net_address->address_size == dn_this_net_address.address_size;
}

static void check_provider(const dn_net_address *net_address)
{
    if (strcmp(net_address->provider, dn_this_net_address.provider) != 0 ||
        !dn_net_address_is_of_own_kind(net_address))
        dn_fatal("libfabric's provider is %s here on %s, but %s on %s, or their addresses differ in kind; "
                 "set FI_PROVIDER to one that all have",
                 dn_this_net_address.provider, dn_this_net_address.host, net_address->provider,
                 net_address->host);
}

void dn_connection_learn_net_address(dn_connection *connection, const dn_net_address *net_address)
{
    check_provider(net_address);
    connection->net_address = *net_address;
    connection->first_greeting = connection->next_greeting = 0;
}

void dn_connection_seek_net_address(dn_connection *connection)
{
    union {
        dn_net_address net_address;
        char bytes[DN_NET_ADDRESS_SIZE];
    } found;
    int rank = dn_name_rank(connection->net_address.name);
    bool has_come;
    if (dn_boot_lookup(rank, found.bytes, &has_come) != MPI_SUCCESS)
        dn_fatal("cannot find the address of rank %d: %s", rank, dn_error_detail());
    if (!has_come)
        return;
    if (!dn_net_address_is_sound(&found.net_address) ||
        found.net_address.name != connection->net_address.name)
        dn_fatal("the launcher gave a garbled address for rank %d", rank);
    dn_connection_learn_net_address(connection, &found.net_address);
}

dn_connection *dn_connection_to(dn_peer *peer)
{
    if (dn_likely(peer->connection))
        return peer->connection;
    dn_connection *connection = dn_connection_find(peer->name);
    if (!connection)
        connection =
            dn_connection_add(peer->net_address ? peer->net_address : &(dn_net_address){.name = peer->name});
    if (dn_connection_has_net_address(connection))
        check_provider(&connection->net_address);
    dn_endpoint_to(peer, DN_MAIN_VCI); /* whose closing lets go of the connection */
    connection->peers++;
    peer->connection = connection;
    peer->control_block = &connection->control_block;
    if (!connection->is_open)
        dn_connection_attend(connection);
    return connection;
}

bool dn_connection_has_backlog(const dn_connection *connection)
{
    dn_peer *peer = dn_peer_acquire(connection->net_address.name);
    if (!peer)
        return false;
    const dn_endpoint *endpoint = peer->endpoints[DN_MAIN_VCI];
    bool has_backlog = endpoint && !dn_list_is_empty(&endpoint->backlog);
    dn_peer_release(peer);
    return has_backlog;
}

void dn_connection_attend(dn_connection *connection)
{
    if (connection->has_pending_work)
        return;
    connection->has_pending_work = true;
    dn_list_append(&dn_connections_with_work, &connection->work_link);
    dn_doorbell_ring(dn_this_doorbell); /* a thread that sleeps must carry on with it if this one leaves */
}

void dn_connections_do_work(void)
{
    dn_list_each (link, &dn_connections_with_work) {
        dn_connection *connection = dn_container_of(link, dn_connection, work_link);
        if (!connection->is_open && !dn_connection_has_ended(connection)) {
            dn_handshake_advance(connection);
            continue;
        }
        dn_frames_advance(connection);
        dn_transfers_advance(connection);
        if (dn_list_is_empty(&connection->frames) && dn_list_is_empty(&connection->transfers)) {
            dn_list_remove(&dn_connections_with_work, link);
            connection->has_pending_work = false;
        }
    }
}

bool dn_connection_note_posting(dn_connection *connection, dn_posting posting)
{
    if (posting == DN_REFUSED)
        dn_connection_fail(connection, dn_error_detail());
    if (posting == DN_POSTED_OPERATION)
        dn_operations_in_flight++;
    bool taken = posting == DN_POSTED_OPERATION || posting == DN_INJECTED;
    connection->has_posted |= taken;
    return taken;
}

void dn_connection_fail(dn_connection *connection, const char *failure)
{
    if (!connection->failure)
        connection->failure = dn_duplicate_text(failure);
}

void dn_connection_end(dn_connection *connection)
{
    connection->control_block.congested = false;
    connection->control_block.has_exited = true;
    dn_fabric_has_news = true;
}

void dn_connection_revive(dn_connection *connection)
{
    if (!connection->control_block.was_given_up || connection->is_open ||
        !dn_connection_is_within_job(connection))
        return;
    connection->control_block.has_exited = false;
    connection->control_block.was_given_up = false;
    connection->sent = 0; /* control messages that were dropped */
    connection->greeted = 0;
    connection->trouble = connection->first_greeting = connection->next_greeting = 0;
    free(connection->failure);
    connection->failure = NULL;
    dn_connection_attend(connection);
}

static void destroy(dn_connection *connection)
{
    for (int card = 0; card < DN_MOST_CARDS; card++)
        for (int rail = 0; rail < connection->net_address.rails; rail++)
            if (connection->resolved[card] & 1U << rail)
                dn_ofi_forget(card, connection->addresses[card][rail]);
    dn_list_each (link, &connection->early)
        free(link);
    dn_map_remove(&connections_by_name, &connection->entry);
    dn_list_remove(&dn_connections, &connection->link);
    dn_counter_add(DN_COUNT_CONNECTIONS, -1);
    free(connection->failure);
    free(connection);
}

void dn_connections_sweep(void)
{
    dn_list_each (link, &dn_connections) {
        dn_connection *connection = dn_container_of(link, dn_connection, link);
        if (dn_connection_has_ended(connection) && connection->peers == 0 && !connection->has_pending_work &&
            !connection->bundle && !connection->sends_in_flight && !connection->transfers_in_flight &&
            !dn_peer_find(connection->net_address.name))
            destroy(connection);
    }
}
