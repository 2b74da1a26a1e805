/* Meeting at a port through its Unix socket. */
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "boot/socket.h"
#include "comm/port_link.h"
#include "progress/progress.h"

enum {
    /* A socket rings no doorbell, so a wait for one looks at the messages this often. In milliseconds. */
    LONGEST_NAP = 16,
    /* A caller that has not shown its secret within this many nanoseconds must call again. */
    CALLERS_TURN = 200 * 1000 * 1000,
};

/* Makes progress until `descriptor` is readable. False, with ETIMEDOUT, if the deadline comes first. */
static bool await_input(int descriptor, int64_t deadline)
{
    for (int nap = 0; poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, nap) <= 0;) {
        if (dn_now() > deadline) {
            errno = ETIMEDOUT;
            return false;
        }
        nap = dn_progress() ? 0 : dn_min(nap + 1, LONGEST_NAP);
        if (nap > 0 && dn_observer.polls_in_vain)
            dn_observer.polls_in_vain();
    }
    return true;
}

static bool receive(int connection, void *bytes, size_t size, int64_t deadline)
{
    for (ssize_t got; size > 0; bytes = (char *)bytes + got, size -= got) {
        if (!await_input(connection, deadline))
            return false;
        errno = ECONNRESET;
        if ((got = dn_socket_read(connection, bytes, size, 0, NULL)) <= 0)
            return false;
    }
    return true;
}

static int swap_over_socket(const dn_leader_link *leader_link, const void *mine, size_t my_size, void *theirs,
                            size_t their_size)
{
    const dn_port_link *self = (const dn_port_link *)leader_link;

    if ((self->speaks_first && !dn_socket_send(self->connection, mine, my_size, NULL)) ||
        !receive(self->connection, theirs, their_size, DN_NEVER) ||
        (!self->speaks_first && !dn_socket_send(self->connection, mine, my_size, NULL)))
        return dn_error(MPI_ERR_PORT, "the other side has hung up: %s", strerror(errno));
    return MPI_SUCCESS;
}

dn_port_link dn_port_link_over(int connection, bool speaks_first)
{
    return (dn_port_link){
        .leader_link = {swap_over_socket}, .connection = connection, .speaks_first = speaks_first};
}

static bool admit(int caller, const dn_port_key *key)
{
    uint64_t shown[2];

    if (!receive(caller, shown, sizeof shown, dn_now() + CALLERS_TURN))
        return false;
    char welcome = ((shown[0] ^ key->secret[0]) | (shown[1] ^ key->secret[1])) == 0;
    return dn_socket_send(caller, &welcome, 1, NULL) && welcome && receive(caller, &welcome, 1, DN_NEVER);
}

int dn_port_link_answer_socket(int listener, const dn_port_key *key, int milliseconds, dn_port_link *link)
{
    if (!await_input(listener, dn_now() + milliseconds * DN_MILLISECOND))
        return MPI_SUCCESS;
    int caller = dn_socket_accept(listener);
    if (caller < 0 && errno != EAGAIN && errno != EACCES)
        return dn_error(MPI_ERR_PORT, "cannot accept a caller: %s", strerror(errno));
    if (caller >= 0 && admit(caller, key))
        *link = dn_port_link_over(caller, true);
    else if (caller >= 0)
        close(caller);
    return MPI_SUCCESS;
}

int dn_port_link_call_socket(const dn_port_key *key, int64_t deadline, dn_port_link *link)
{
    for (;;) {
        int server = dn_socket_connect(key->address);
        if (server < 0)
            return dn_error(MPI_ERR_PORT, "cannot connect: %s",
                            errno == ECONNREFUSED ? "the port is not open on this machine (a server on "
                                                    "another must set DUNLIN_NETWORK_PORTS=1)"
                            : errno == EACCES     ? "the port belongs to another user"
                                                  : strerror(errno));
        char welcome = false;
        bool heard = dn_socket_send(server, key->secret, sizeof key->secret, NULL) &&
                     receive(server, &welcome, 1, deadline);
        if (welcome && dn_socket_send(server, &welcome, 1, NULL)) {
            *link = dn_port_link_over(server, false);
            return MPI_SUCCESS;
        }
        close(server);
        if (heard && !welcome)
            return dn_error(MPI_ERR_PORT, "the server refused the secret in the port's name");
        if (dn_now() > deadline)
            return dn_error_not_accepted();
    }
}
