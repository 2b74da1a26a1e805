#include "comm/port.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/descriptors.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/settings.h"
#include "boot/socket.h"
#include "coll/coll.h"
#include "comm/create.h"
#include "comm/port_link.h"
#include "comm/spawn.h"
#include "p2p/network.h"
#include "topology/node.h"

typedef struct {
    dn_list_link link;
    dn_port_key key;
    int listener;
    bool is_on_network;
} port;

static dn_list ports;
static pthread_mutex_t ports_mutex = PTHREAD_MUTEX_INITIALIZER;

static int open_port(bool is_on_network, char *name)
{
    port opened = {.key.secret = {dn_node_random(64), dn_node_random(64)}, .is_on_network = is_on_network};
    dn_net_address net_address = {0};

    if (is_on_network) {
        dn_try(dn_network_start());
        net_address = dn_this_net_address;
        net_address.node = dn_node_identity();
    }
    opened.listener = dn_socket_listen(&opened.key.address);
    if (opened.listener < 0)
        return dn_error(MPI_ERR_OTHER, "cannot open a port: %s", strerror(errno));
    if (is_on_network)
        dn_network_hold();
    port *kept = dn_duplicate(&opened, sizeof opened);
    pthread_mutex_lock(&ports_mutex);
    dn_list_append(&ports, &kept->link);
    pthread_mutex_unlock(&ports_mutex);
    dn_port_name_write(&(dn_port_facts){opened.key, net_address}, name);
    return MPI_SUCCESS;
}

int dn_port_open(const dn_info *info, char *name)
{
    if (dn_info_find(info, "ip_port") || dn_info_find(info, "ip_address"))
        return dn_error(
            MPI_ERR_INFO_VALUE,
            "a port has no IP address or number of its own, so ip_address and ip_port cannot be obeyed; "
            "see FI_TCP_IFACE and FI_TCP_PORT_LOW_RANGE");
    return open_port(dn_has_remote_peers() || dn_setting_value(DN_SETTING_NETWORK_PORTS), name);
}

int dn_port_open_for_children(bool may_be_remote, char *name)
{
    return open_port(dn_has_remote_peers() || may_be_remote, name);
}

/* Gives the caller a listener to close: the port's own if it is `closing`, otherwise a copy. */
static int find_port(const char *name, bool closing, port *found)
{
    dn_port_facts named;

    dn_try(dn_port_name_read(name, &named));
    dn_descriptors_reserve_standard();
    found->listener = -1;
    pthread_mutex_lock(&ports_mutex);
    dn_list_each (link, &ports) {
        port *each = dn_container_of(link, port, link);
        if (memcmp(&each->key, &named.key, sizeof named.key) != 0)
            continue;
        *found = *each;
        if (closing) {
            dn_list_remove(&ports, link);
            free(each);
        } else {
            found->listener = fcntl(each->listener, F_DUPFD_CLOEXEC, 0);
        }
    }
    pthread_mutex_unlock(&ports_mutex);
    return found->listener >= 0 ? MPI_SUCCESS : dn_error(MPI_ERR_PORT, "this process has no such port open");
}

int dn_port_close(const char *name)
{
    port closed;

    dn_try(find_port(name, true, &closed));
    close(closed.listener);
    if (closed.is_on_network)
        dn_network_release();
    return MPI_SUCCESS;
}

static int answer(const char *name, int64_t deadline, dn_port_link *link)
{
    enum { TURN_MILLISECONDS = 16 }; /* of the socket, before the network has one */
    port open;
    int code = MPI_SUCCESS;

    dn_try(find_port(name, false, &open));
    while (!link->leader_link.swap && code == MPI_SUCCESS) {
        code = dn_port_link_answer_socket(open.listener, &open.key, TURN_MILLISECONDS, link);
        if (!link->leader_link.swap && open.is_on_network)
            dn_port_link_answer_network(&open.key, link);
        if (!link->leader_link.swap && code == MPI_SUCCESS && dn_now() > deadline)
            code = dn_error(MPI_ERR_PORT, "nobody has connected to the port in time");
    }
    close(open.listener);
    return code;
}

static bool is_listening(const dn_port_key *key)
{
    int trial = dn_socket_connect(key->address);
    return trial >= 0 && close(trial) == 0;
}

static int call(const char *name, int64_t deadline, dn_port_link *link)
{
    dn_port_facts port;

    dn_try(dn_port_name_read(name, &port));
    /* Only the socket can tell at once that a port is closed. */
    bool is_here = !port.net_address.rails || port.net_address.node == dn_node_identity();
    if (is_here && !(dn_multi_node && port.net_address.rails && is_listening(&port.key)))
        return dn_port_link_call_socket(&port.key, deadline, link);
    return dn_port_link_call_network(&port, deadline, link);
}

static int read_deadline(bool accepting, const dn_info *info, int64_t *deadline)
{
    const char *text = dn_info_find(info, "timeout");
    char *end;

    int64_t usual = accepting ? 0 : dn_setting_value(DN_SETTING_CONNECT_SECONDS);
    *deadline = usual ? dn_now() + usual * DN_SECOND : DN_NEVER;
    if (!text)
        return MPI_SUCCESS;
    double seconds = strtod(text, &end);
    if (end == text || *end || !(seconds >= 0 && seconds <= INT32_MAX))
        return dn_error(MPI_ERR_INFO_VALUE, "timeout is \"%s\", which is not a number of seconds", text);
    *deadline = dn_now() + (int64_t)(seconds * 1e9);
    return MPI_SUCCESS;
}

int dn_port_meet(bool accepting, const char *name, const dn_info *info, int root, dn_comm *comm,
                 dn_comm **result)
{
    dn_port_link link = {.connection = -1};
    int64_t deadline;
    int code = MPI_SUCCESS;

    if (comm->rank == root && (code = read_deadline(accepting, info, &deadline)) == MPI_SUCCESS)
        code = (accepting ? answer : call)(name, deadline, &link);
    code = dn_introduce(comm, root, &link.leader_link, code, result);
    if (link.connection >= 0)
        close(link.connection);
    if (link.peer)
        dn_peer_release(link.peer);
    return code;
}

/* Each side offers a port and tries the other's. If both get through, the lower name is the server's. If not,
 * the user's socket serves as the link, provided that it is a network socket. */
static int join_at(const dn_port_link *link, bool is_on_network, const char *name, dn_comm **result)
{
    const dn_leader_link *leader_link = &link->leader_link;
    char other[MPI_MAX_PORT_NAME + 1] = "", reached_us;
    dn_port_facts port;

    dn_try(leader_link->swap(leader_link, name, MPI_MAX_PORT_NAME, other, MPI_MAX_PORT_NAME));
    dn_try(dn_port_name_read(other, &port));
    char reached = (char)is_listening(&port.key);
    dn_try(leader_link->swap(leader_link, &reached, 1, &reached_us, 1));
    if (!(reached && reached_us) && !is_on_network)
        return MPI_SUCCESS;

    bool accepting = strcmp(name, other) < 0;
    dn_group *group = dn_group_of_consecutive(dn_this_peer->name, 1, NULL);
    dn_comm *alone = dn_comm_new(group, NULL, dn_context_fresh(), dn_comms_are_in_use() ? dn_self : NULL);
    int code = reached && reached_us
                   ? dn_port_meet(accepting, accepting ? name : other, NULL, 0, alone, result)
                   : dn_introduce(alone, 0, leader_link, MPI_SUCCESS, result);
    dn_comm_release(alone);
    return code;
}

int dn_comm_join(int socket, dn_comm **result)
{
    char name[MPI_MAX_PORT_NAME] = "";
    struct sockaddr other = {0};
    dn_port_link link = dn_port_link_over(socket, true);

    if (getpeername(socket, &other, &(socklen_t){sizeof other}) != 0)
        return dn_error(MPI_ERR_ARG, "fd is %d, which is not a connected socket: %s", socket,
                        strerror(errno));
    dn_try(open_port(false, name));
    int code = join_at(&link, other.sa_family != AF_UNIX, name, result);
    dn_port_close(name);
    return code;
}
