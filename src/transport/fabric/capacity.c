/* transport/fabric/capacity.c: how much a path of TCP holds, going by the round trip that the kernel has
 * seen; and letting a short path have it all at once.
 *
 * Timing a packet here would count the time until its receiver next enters MPI. */
#include "base/memory.h"
#include "transport/fabric/connection.h"
#include "transport/fabric/sockets.h"

/* What one socket carries at best, as on loopback. A slower link only keeps its kernel's buffer fuller. */
enum { BYTES_IN_A_MICROSECOND = 8000 };

/* Twice the largest buffer that Linux gives a receiving socket by default. */
#define LARGEST_CAPACITY (64 * DN_MiB)

/* The peer may have opened the socket, from a port of any number. So all those to its host count. */
static size_t capacity_among(const dn_tcp_sockets *sockets, const dn_net_address *net_address)
{
    size_t round_trip = 1;
    for (const dn_tcp_socket *each = sockets->items; each < sockets->items + sockets->count; each++)
        if (each->round_trip > round_trip && dn_net_address_has_host(net_address, &each->peer))
            round_trip = each->round_trip;
    return dn_min(round_trip * BYTES_IN_A_MICROSECOND, LARGEST_CAPACITY);
}

/* BBR spaces packets by the rate that it has lately seen, and ranks that take turns to send and to wait show
 * it a low one. An exchange of 300 KiB then often takes 1.7 times as long. Between sites it is left alone. */
static void unpace_if_short(const dn_tcp_socket *socket)
{
    enum { LONGEST_LOCAL_ROUND_TRIP = 250 };
    if (socket->round_trip <= LONGEST_LOCAL_ROUND_TRIP)
        dn_socket_stop_pacing(socket);
}

static void prepare(dn_connection *connection, const dn_tcp_sockets *sockets)
{
    connection->capacity = capacity_among(sockets, &connection->net_address);
    for (const dn_tcp_socket *each = sockets->items; each < sockets->items + sockets->count; each++)
        if (dn_connection_is_to(each, &connection->net_address))
            unpace_if_short(each);
}

/* A survey looks at every descriptor, so it serves all connections at once. */
static void measure_open_connections(void)
{
    dn_tcp_sockets sockets = dn_connections_survey(&dn_this_net_address);
    for (const dn_tcp_socket *each = sockets.items; each < sockets.items + sockets.count; each++)
        if (each->was_accepted)
            unpace_if_short(each);
    dn_list_each (link, &dn_connections) {
        dn_connection *connection = dn_container_of(link, dn_connection, link);
        if (connection->is_open && !connection->capacity)
            prepare(connection, &sockets);
    }
    free(sockets.items);
}

void dn_path_prepare(dn_connection *connection)
{
    if (dn_ofi_is_tcp && connection->is_open && !connection->capacity)
        measure_open_connections();
}

size_t dn_path_capacity(dn_connection *connection)
{
    dn_path_prepare(connection);
    return connection->capacity;
}
