#include "comm/port.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/settings.h"
#include "boot/machine.h"
#include "boot/socket.h"
#include "coll/coll.h"
#include "comm/create.h"
#include "comm/introduce.h"
#include "p2p/progress.h"

enum {
    /* A socket rings no bell, so a wait for one looks at the messages this often. In milliseconds. */
    LONGEST_NAP = 16,
    /* A caller that has not shown its secret within this many nanoseconds must call again. */
    CALLERS_TURN = 200 * 1000 * 1000,
};
static const int64_t NEVER = INT64_MAX;

typedef struct {
    uint64_t address, secret[2];
} port_key;

typedef struct {
    dn_link link;
    port_key key;
    int listener;
} port;

static atomic_bool ports_were_used;
static dn_list ports;
static pthread_mutex_t ports_mutex = PTHREAD_MUTEX_INITIALIZER;

static void write_name(const port_key *key, char *name)
{
    sprintf(name, "dunlin-%016" PRIx64 ":%016" PRIx64 "%016" PRIx64, key->address, key->secret[0],
            key->secret[1]);
}

static int read_name(const char *name, port_key *key)
{
    if (sscanf(name, "dunlin-%16" SCNx64 ":%16" SCNx64 "%16" SCNx64, &key->address, &key->secret[0],
               &key->secret[1]) != 3)
        return dn_error(MPI_ERR_PORT, "\"%.80s\" is not a name from MPI_Open_port", name);
    return MPI_SUCCESS;
}

int dn_port_open(char *name)
{
    port opened = {.key.secret = {dn_machine_random(64), dn_machine_random(64)}};

    opened.listener = dn_socket_listen(&opened.key.address);
    if (opened.listener < 0)
        return dn_error(MPI_ERR_OTHER, "cannot open a port: %s", strerror(errno));
    port *kept = dn_duplicate(&opened, sizeof opened);
    pthread_mutex_lock(&ports_mutex);
    dn_list_append(&ports, &kept->link);
    pthread_mutex_unlock(&ports_mutex);
    write_name(&opened.key, name);
    return MPI_SUCCESS;
}

/* Gives the caller a listener to close: the port's own if it is `closing`, otherwise a copy. */
static int get_listener(const char *name, bool closing, port_key *key, int *listener)
{
    dn_try(read_name(name, key));
    *listener = -1;
    pthread_mutex_lock(&ports_mutex);
    dn_list_each (link, &ports) {
        port *each = dn_container_of(link, port, link);
        if (memcmp(&each->key, key, sizeof *key) != 0)
            continue;
        *listener = closing ? each->listener : fcntl(each->listener, F_DUPFD_CLOEXEC, 0);
        if (closing) {
            dn_list_remove(&ports, link);
            free(each);
        }
    }
    pthread_mutex_unlock(&ports_mutex);
    return *listener >= 0 ? MPI_SUCCESS : dn_error(MPI_ERR_PORT, "this process has no such port open");
}

int dn_port_close(const char *name)
{
    int listener;
    dn_try(get_listener(name, true, &(port_key){0}, &listener));
    close(listener);
    return MPI_SUCCESS;
}

/* Makes progress until `descriptor` is readable. False, with ETIMEDOUT, if the deadline comes first. */
static bool await_input(int descriptor, int64_t deadline)
{
    for (int nap = 0; poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, nap) <= 0;) {
        if (dn_now() > deadline) {
            errno = ETIMEDOUT;
            return false;
        }
        nap = dn_progress() ? 0 : dn_min(nap + 1, LONGEST_NAP);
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

typedef struct {
    dn_channel channel;
    int connection;
    bool speaks_first; /* if both did, long messages could fill the socket in both directions */
} line;

static int swap_over_socket(const dn_channel *channel, const void *mine, size_t my_size, void *theirs,
                            size_t their_size)
{
    const line *self = (const line *)channel;

    if ((self->speaks_first && !dn_socket_send(self->connection, mine, my_size, NULL)) ||
        !receive(self->connection, theirs, their_size, NEVER) ||
        (!self->speaks_first && !dn_socket_send(self->connection, mine, my_size, NULL)))
        return dn_error(MPI_ERR_PORT, "the other side has hung up: %s", strerror(errno));
    return MPI_SUCCESS;
}

/* The caller shows the secret, hears the verdict, and confirms that it has not given up meanwhile. */
static bool admit(int caller, const port_key *key)
{
    uint64_t shown[2];

    if (!receive(caller, shown, sizeof shown, dn_now() + CALLERS_TURN))
        return false;
    char welcome = ((shown[0] ^ key->secret[0]) | (shown[1] ^ key->secret[1])) == 0;
    return dn_socket_send(caller, &welcome, 1, NULL) && welcome && receive(caller, &welcome, 1, NEVER);
}

static int answer(const char *name, int64_t deadline, int *connection)
{
    port_key key;
    int listener, code = MPI_SUCCESS;

    dn_try(get_listener(name, false, &key, &listener));
    while (*connection < 0 && code == MPI_SUCCESS) {
        int caller = await_input(listener, deadline) ? dn_socket_accept(listener) : -1;
        if (caller < 0 && errno != EAGAIN && errno != EACCES)
            code = dn_error(MPI_ERR_PORT, "nobody has connected to the port: %s", strerror(errno));
        else if (caller >= 0 && admit(caller, &key))
            *connection = caller;
        else if (caller >= 0)
            close(caller);
    }
    close(listener);
    return code;
}

static int call(const char *name, int64_t deadline, int *connection)
{
    port_key key;

    dn_try(read_name(name, &key));
    for (;;) {
        int server = dn_socket_connect(key.address);
        if (server < 0)
            return dn_error(MPI_ERR_PORT, "cannot connect: %s",
                            errno == ECONNREFUSED ? "the port is not open on this machine"
                            : errno == EACCES     ? "the port belongs to another user"
                                                  : strerror(errno));
        char welcome = false;
        bool heard = dn_socket_send(server, key.secret, sizeof key.secret, NULL) &&
                     receive(server, &welcome, 1, deadline);
        if (welcome && dn_socket_send(server, &welcome, 1, NULL)) {
            *connection = server;
            return MPI_SUCCESS;
        }
        close(server);
        if (heard && !welcome)
            return dn_error(MPI_ERR_PORT, "the server refused the secret in the port's name");
        if (dn_now() > deadline)
            return dn_error(MPI_ERR_PORT, "the server has not accepted in time (see DUNLIN_CONNECT_SECONDS)");
    }
}

static int read_deadline(bool accepting, const dn_info *info, int64_t *deadline)
{
    const char *text = dn_info_find(info, "timeout");
    char *end;

    int64_t usual = accepting ? 0 : dn_setting_value(DN_SETTING_CONNECT_SECONDS);
    *deadline = usual ? dn_now() + usual * 1000 * 1000 * 1000 : NEVER;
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
    line self = {{swap_over_socket}, -1, accepting};
    int64_t deadline;
    int code = MPI_SUCCESS;

    if (comm->rank == root && (code = read_deadline(accepting, info, &deadline)) == MPI_SUCCESS)
        code = (accepting ? answer : call)(name, deadline, &self.connection);
    code = dn_introduce(comm, root, &self.channel, code, result);
    if (self.connection >= 0)
        close(self.connection);
    return code;
}

int dn_comm_accept(const char *name, const dn_info *info, int root, dn_comm *comm, dn_comm **result)
{
    ports_were_used = true;
    return dn_port_meet(true, name, info, root, comm, result);
}

int dn_comm_connect(const char *name, const dn_info *info, int root, dn_comm *comm, dn_comm **result)
{
    ports_were_used = true;
    return dn_port_meet(false, name, info, root, comm, result);
}

bool dn_ports_were_used(void)
{
    return ports_were_used;
}

/* Each side offers a port and tries the other's. If both get through, the lower name is the server's. */
static int join_at(int socket, const char *name, dn_comm **result)
{
    const line self = {{swap_over_socket}, socket, true};
    char other[MPI_MAX_PORT_NAME + 1] = "", reached_us;
    port_key key;

    dn_try(swap_over_socket(&self.channel, name, MPI_MAX_PORT_NAME, other, MPI_MAX_PORT_NAME));
    dn_try(read_name(other, &key));
    int trial = dn_socket_connect(key.address);
    char reached = trial >= 0;
    if (reached)
        close(trial);
    dn_try(swap_over_socket(&self.channel, &reached, 1, &reached_us, 1));
    if (!reached || !reached_us)
        return MPI_SUCCESS;

    bool accepting = strcmp(name, other) < 0;
    dn_group *group = dn_group_new(1, NULL);
    group->peers[0] = dn_this_peer;
    dn_comm *alone =
        dn_comm_new(dn_group_seal(group), NULL, dn_context_fresh(), dn_self->group ? dn_self : NULL);
    ports_were_used = true;
    int code = dn_port_meet(accepting, accepting ? name : other, NULL, 0, alone, result);
    dn_comm_release(alone);
    return code;
}

int dn_comm_join(int socket, dn_comm **result)
{
    char name[MPI_MAX_PORT_NAME] = "";

    if (getpeername(socket, &(struct sockaddr){0}, &(socklen_t){sizeof(struct sockaddr)}) != 0)
        return dn_error(MPI_ERR_ARG, "fd is %d, which is not a connected socket: %s", socket,
                        strerror(errno));
    dn_try(dn_port_open(name));
    int code = join_at(socket, name, result);
    dn_port_close(name);
    return code;
}

/* After the barrier every member has finished with the communicator. A job is detached when the last group
 * that holds one of its processes goes. */
int dn_comm_disconnect(dn_comm *comm)
{
    if (comm != dn_world && comm != dn_self)
        dn_try(dn_barrier(comm, DN_BLOCKING));
    return dn_comm_free(comm);
}
