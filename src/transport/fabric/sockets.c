/* transport/fabric/sockets.c: IP addresses, and the state of TCP connections. */
#include "transport/fabric/sockets.h"

#include <arpa/inet.h>
#include <dirent.h>
#include <errno.h>
#include <linux/sockios.h>
#include <linux/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/memory.h"

/* Of tcpi_state. The C library's header has these, but it lacks the newer members of tcp_info. */
enum { ESTABLISHED = 1, LISTENING = 10 };

/* An IPv4 host takes the first 4 bytes. */
typedef struct {
    sa_family_t family;
    in_port_t port;
    unsigned char host[sizeof(struct in6_addr)];
} ip_address;

static ip_address decode(const void *bytes)
{
    union {
        struct sockaddr_in four;
        struct sockaddr_in6 six;
    } address;
    memcpy(&address.four, bytes, sizeof address.four);
    ip_address result = {address.four.sin_family, address.four.sin_port, {0}};
    if (result.family == AF_INET6) {
        memcpy(&address.six, bytes, sizeof address.six);
        memcpy(result.host, &address.six.sin6_addr, sizeof address.six.sin6_addr);
    } else {
        memcpy(result.host, &address.four.sin_addr, sizeof address.four.sin_addr);
    }
    return result;
}

bool dn_address_is_loopback(const void *address)
{
    ip_address ip = decode(address);
    return ip.family == AF_INET6 ? memcmp(ip.host, &in6addr_loopback, sizeof ip.host) == 0
                                 : ip.host[0] == IN_LOOPBACKNET;
}

enum { HOST_BITS = 128 };

int dn_address_likeness(const void *a, const void *b)
{
    ip_address first = decode(a), second = decode(b);
    int bits = 0;
    while (first.family == second.family && bits < HOST_BITS &&
           !((first.host[bits / 8] ^ second.host[bits / 8]) & 0x80 >> bits % 8))
        bits++;
    return bits;
}

bool dn_net_address_has_host(const dn_net_address *net_address, const void *address)
{
    for (int rail = 0; rail < net_address->rails; rail++)
        if (dn_address_likeness(dn_net_address_on_rail(net_address, rail), address) == HOST_BITS)
            return true;
    return false;
}

bool dn_connection_is_to(const dn_tcp_socket *connection, const dn_net_address *net_address)
{
    for (int rail = 0; rail < net_address->rails; rail++)
        if (dn_address_likeness(dn_net_address_on_rail(net_address, rail), &connection->peer) == HOST_BITS &&
            decode(dn_net_address_on_rail(net_address, rail)).port == connection->peer.sin6_port)
            return true;
    return false;
}

void dn_net_address_list_rails(const dn_net_address *net_address, char *text, size_t room)
{
    size_t used = 0;
    for (int rail = 0; rail < net_address->rails && used < room; rail++) {
        ip_address ip = decode(dn_net_address_on_rail(net_address, rail));
        char host[INET6_ADDRSTRLEN] = "";
        inet_ntop(ip.family, ip.host, host, sizeof host);
        used += (size_t)snprintf(text + used, room - used, "%s%s:%d", rail ? ", " : "", host, ntohs(ip.port));
    }
}

/* One lost packet, or one lost probe of a closed window, is no stall. */
static void examine(int descriptor, const dn_net_address *own, dn_tcp_sockets *found)
{
    struct tcp_info state = {0};
    dn_tcp_socket connection = {descriptor};
    socklen_t room = sizeof connection.peer;
    if (getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &state, &(socklen_t){sizeof state}) != 0)
        return;
    dn_tcp_socket own_end = {0};
    connection.was_accepted = getsockname(descriptor, (void *)&own_end.peer, &(socklen_t){room}) == 0 &&
                              dn_connection_is_to(&own_end, own);
    /* For a listener, tcpi_unacked is the length of its queue. */
    if (state.tcpi_state == LISTENING && state.tcpi_unacked > 0)
        found->has_caller |= connection.was_accepted;
    if (state.tcpi_state != ESTABLISHED || getpeername(descriptor, (void *)&connection.peer, &room) != 0)
        return;

    int output = 0;
    ioctl(descriptor, SIOCOUTQ, &output);
    connection.round_trip = state.tcpi_min_rtt == UINT32_MAX ? 0 : state.tcpi_min_rtt;
    connection.has_output = output > 0;
    connection.is_stalled = state.tcpi_retransmits >= 2 || state.tcpi_probes >= 3;
    found->items = dn_reallocate(found->items, (found->count + 1) * sizeof connection);
    found->items[found->count++] = connection;
}

dn_tcp_sockets dn_connections_survey(const dn_net_address *own)
{
    dn_tcp_sockets found = {0};
    DIR *descriptors = opendir("/proc/self/fd");
    if (descriptors) {
        for (struct dirent *entry; (entry = readdir(descriptors));)
            if (entry->d_name[0] != '.')
                examine(atoi(entry->d_name), own, &found);
        closedir(descriptors);
    } else if (errno == EMFILE) { /* then every number is in use */
        for (int descriptor = getdtablesize(); descriptor-- > 0;)
            examine(descriptor, own, &found);
    } else {
        found.is_unknown = true;
    }
    return found;
}

/* Reno is the one that every kernel has, and lets every user choose. On short paths CUBIC behaves like it. */
void dn_socket_stop_pacing(const dn_tcp_socket *connection)
{
    char name[16];
    if (getsockopt(connection->descriptor, IPPROTO_TCP, TCP_CONGESTION, name, &(socklen_t){sizeof name}) ==
            0 &&
        strncmp(name, "bbr", strlen("bbr")) == 0)
        setsockopt(connection->descriptor, IPPROTO_TCP, TCP_CONGESTION, "reno", strlen("reno"));
}
