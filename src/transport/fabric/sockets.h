/* transport/fabric/sockets.h: IP addresses, and what the kernel knows of this process's TCP connections.
 *
 * Private to fabric/. TCP retries for a quarter of an hour before it reports a cut link, and a provider has
 * no way to ask it sooner. Nor will an answer from the peer do: it may be computing, or stopped in a
 * debugger. But its kernel still acknowledges, and ours can say whether it does.
 *
 * An address here is a sockaddr_in or sockaddr_in6, at any alignment. */
#pragma once

#include <netinet/in.h>

#include "transport/net_address.h"

bool dn_address_is_loopback(const void *address);

/* How many leading bits the two hosts' addresses share. */
int dn_address_likeness(const void *a, const void *b);

/* Whether one of the rails is on that host, whatever the port. */
bool dn_net_address_has_host(const dn_net_address *net_address, const void *address);

/* Writes the address of each rail, such as "10.0.0.2:4711, 172.17.0.1:4712". */
void dn_net_address_list_rails(const dn_net_address *net_address, char *text, size_t room);

typedef struct {
    int descriptor;
    struct sockaddr_in6 peer;
    bool was_accepted;   /* at the address of one of this process's rails */
    uint32_t round_trip; /* the shortest that the kernel has seen, in microseconds; 0 if it has seen none */
    bool is_stalled;     /* it has been sending the same bytes again and again, and nothing comes back */
    bool has_output;     /* that the peer has not taken yet */
} dn_tcp_socket;

/* The established connections. The caller frees `items`. */
typedef struct {
    dn_tcp_socket *items;
    size_t count;
    bool is_unknown; /* the kernel could not be asked */
    bool has_caller; /* one waits to be accepted at an address of `own` */
} dn_tcp_sockets;

dn_tcp_sockets dn_connections_survey(const dn_net_address *own);

/* Whether the connection was made to the address of one of the rails, port and all. */
bool dn_connection_is_to(const dn_tcp_socket *connection, const dn_net_address *net_address);

/* If the socket has BBR, this gives it a congestion control that does not pace its packets. */
void dn_socket_stop_pacing(const dn_tcp_socket *connection);
