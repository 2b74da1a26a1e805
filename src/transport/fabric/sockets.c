/* transport/fabric/sockets.c: IP addresses, and the state of TCP connections. */
#include "transport/fabric/sockets.h"

#include <arpa/inet.h>
#include <dirent.h>
#include <linux/sockios.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

#include "base/memory.h"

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

bool dn_card_has_host(const dn_card *card, const void *address)
{
    for (int rail = 0; rail < card->rails; rail++)
        if (dn_address_likeness(dn_card_address(card, rail), address) == HOST_BITS)
            return true;
    return false;
}

bool dn_connection_is_to(const dn_connection *connection, const dn_card *card)
{
    for (int rail = 0; rail < card->rails; rail++)
        if (dn_address_likeness(dn_card_address(card, rail), &connection->peer) == HOST_BITS &&
            decode(dn_card_address(card, rail)).port == connection->peer.sin6_port)
            return true;
    return false;
}

void dn_card_list_addresses(const dn_card *card, char *text, size_t room)
{
    size_t used = 0;
    for (int rail = 0; rail < card->rails && used < room; rail++) {
        ip_address ip = decode(dn_card_address(card, rail));
        char host[INET6_ADDRSTRLEN] = "";
        inet_ntop(ip.family, ip.host, host, sizeof host);
        used += (size_t)snprintf(text + used, room - used, "%s%s:%d", rail ? ", " : "", host, ntohs(ip.port));
    }
}

/* One lost packet, or one lost probe of a closed window, is no stall. */
static bool examine(int descriptor, dn_connection *connection)
{
    struct tcp_info state;
    int output = 0;
    if (getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &state, &(socklen_t){sizeof state}) != 0 ||
        state.tcpi_state != TCP_ESTABLISHED ||
        getpeername(descriptor, (void *)&connection->peer, &(socklen_t){sizeof connection->peer}) != 0)
        return false;
    ioctl(descriptor, SIOCOUTQ, &output);
    connection->has_output = output > 0;
    connection->is_stalled = state.tcpi_retransmits >= 2 || state.tcpi_probes >= 3;
    return true;
}

dn_connections dn_connections_survey(void)
{
    dn_connections found = {0};
    DIR *descriptors = opendir("/proc/self/fd");
    for (struct dirent *entry; descriptors && (entry = readdir(descriptors));) {
        dn_connection connection = {0};
        if (entry->d_name[0] == '.' || !examine(atoi(entry->d_name), &connection))
            continue;
        found.items = dn_reallocate(found.items, (found.count + 1) * sizeof connection);
        found.items[found.count++] = connection;
    }
    found.is_unknown = !descriptors;
    if (descriptors)
        closedir(descriptors);
    return found;
}
