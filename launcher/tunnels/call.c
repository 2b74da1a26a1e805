/* tunnels/call.c: both ends of a call. */
#include "tunnels/call.h"

#include "base/compiler.h"
#include "support/events.h"
#include "support/quit.h"
#include "support/siphash.h"
#include "support/text.h"
#include "topology/node.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

/* An agent takes the first of a few ports that is free. They lie below those that the kernel hands out. */
enum { PORTS_TO_TRY = 4, LOWEST_PORT = 10000, PORT_RANGE = 20000 };

enum {
    ANSWER_SECONDS = 5,    /* for connecting, which so survives two lost packets, and for the challenge */
    WAITING_SECONDS = 600, /* after which an agent that nobody has called exits */
    FIRST_PAUSE = 2000,    /* microseconds between calls to an agent that is not there yet */
    LAST_PAUSE = 200000,
    MOST_ADDRESSES = 8,
    MOST_CALLERS = 64 /* that an agent has challenged; one more takes the place of the oldest */
};

typedef union {
    struct sockaddr any;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
} socket_address;

typedef enum { CALLER, AGENT } role;

/* The agent sends this mark and its challenge. The caller answers with its own challenge and its proof, and
 * only then does the agent prove itself. So another service on the port is sent nothing, and a stranger
 * learns nothing that depends on the key. */
static const uint64_t AGENT_MARK = 0x0a006e696c6e7564;

static uint64_t key[2];

/* ---- What both ends work out ---- */

static void derive_key(const char *tag)
{
    const char *secret = getenv(getenv(SECRET_VARIABLE) ? SECRET_VARIABLE : PBS_SECRET_VARIABLE);

    if (!secret || !*secret)
        quit(STATUS_FAILED, "the scheduler has not passed on " SECRET_VARIABLE);
    char *both = format("%s %s", secret, tag);
    for (int half = 0; half < 2; half++)
        key[half] = siphash((uint64_t[2]){half}, both, strlen(both));
    free(both);
}

/* Both families keep the port in the same place. */
static void set_port(socket_address *address, int choice)
{
    address->four.sin_port = htons(LOWEST_PORT + siphash(key, &choice, sizeof choice) % PORT_RANGE);
}

/* It covers the agent's address, so a stranger who listens on one of the ports cannot pass it on. */
static uint64_t proof_of(role prover, const uint64_t challenges[2], const socket_address *agent)
{
    uint64_t message[6] = {prover, challenges[CALLER], challenges[AGENT], agent->four.sin_port};

    if (agent->any.sa_family == AF_INET)
        memcpy(message + 4, &agent->four.sin_addr, 4);
    else if (IN6_IS_ADDR_V4MAPPED(&agent->six.sin6_addr))
        memcpy(message + 4, agent->six.sin6_addr.s6_addr + 12, 4);
    else
        memcpy(message + 4, &agent->six.sin6_addr, 16);
    return siphash(key, message, sizeof message);
}

static bool send_words(int connection, const uint64_t words[], size_t count)
{
    setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return send(connection, words, count * sizeof *words, MSG_NOSIGNAL) == (ssize_t)(count * sizeof *words);
}

static bool receive_words(int connection, uint64_t words[], size_t count, int flags)
{
    return recv(connection, words, count * sizeof *words, flags) == (ssize_t)(count * sizeof *words);
}

/* ---- The agent ---- */

/* The connections of earlier jobs, which linger for a minute, do not count as using a port. */
static int listen_on(int choice)
{
    socket_address address = {.six.sin6_family = AF_INET6};
    int listener = socket(AF_INET6, SOCK_STREAM | SOCK_NONBLOCK, 0);

    if (listener >= 0)
        setsockopt(listener, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    else
        listener = socket(address.any.sa_family = AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    if (listener < 0)
        return -1;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    set_port(&address, choice);
    if (bind(listener, &address.any, sizeof address) == 0 && listen(listener, SOMAXCONN) == 0)
        return listener;
    close(listener);
    return -1;
}

static int open_listener(void)
{
    for (int choice = 0; choice < PORTS_TO_TRY; choice++) {
        int listener = listen_on(choice);
        if (listener >= 0)
            return listener;
    }
    quit(STATUS_FAILED, "an agent cannot listen for its parent: %s", strerror(errno));
}

static void wake_at(int connection, int bytes)
{
    setsockopt(connection, SOL_SOCKET, SO_RCVLOWAT, &bytes, sizeof bytes);
}

/* The connection becomes readable when the whole answer is there, or never will be. */
static void challenge_caller(int connection, uint64_t *challenge)
{
    *challenge = dn_node_random(64);
    wake_at(connection, sizeof(uint64_t[2]));
    send_words(connection, (uint64_t[]){AGENT_MARK, *challenge}, 2);
}

static bool admit_caller(int connection, uint64_t challenge)
{
    socket_address own = {0};
    uint64_t answer[2];

    if (!receive_words(connection, answer, 2, MSG_DONTWAIT) ||
        getsockname(connection, &own.any, &(socklen_t){sizeof own}) != 0)
        return false;
    const uint64_t challenges[] = {[CALLER] = answer[0], [AGENT] = challenge};
    wake_at(connection, 1);
    return answer[1] == proof_of(CALLER, challenges, &own) &&
           send_words(connection, (uint64_t[]){proof_of(AGENT, challenges, &own)}, 1);
}

static void hang_up(struct pollfd *waiting)
{
    if (waiting->fd >= 0)
        close(waiting->fd);
    waiting->fd = -1;
}

/* The agent waits for all callers at once, so a silent one does not hold up the parent. The listener follows
 * them in `sockets`. */
static int await_parent(struct pollfd sockets[MOST_CALLERS + 1])
{
    const int64_t deadline = now() + (int64_t)WAITING_SECONDS * 1000;
    uint64_t challenges[MOST_CALLERS] = {0};

    for (int oldest = 0; now() < deadline;) {
        if (poll(sockets, MOST_CALLERS + 1, (int)dn_max(deadline - now(), 0)) <= 0)
            continue;
        for (int i = 0; i < MOST_CALLERS; i++) {
            if (sockets[i].revents && admit_caller(sockets[i].fd, challenges[i]))
                return sockets[i].fd;
            if (sockets[i].revents)
                hang_up(&sockets[i]);
        }
        int connection = accept(sockets[MOST_CALLERS].fd, NULL, NULL);
        if (connection < 0)
            continue;
        hang_up(&sockets[oldest]);
        challenge_caller(sockets[oldest].fd = connection, &challenges[oldest]);
        oldest = (oldest + 1) % MOST_CALLERS;
    }
    _exit(0);
}

void call_await(const char *tag)
{
    struct pollfd sockets[MOST_CALLERS + 1];

    derive_key(tag);
    for (int i = 0; i <= MOST_CALLERS; i++)
        sockets[i] = (struct pollfd){.fd = i < MOST_CALLERS ? -1 : open_listener(), .events = POLLIN};
    int parent = await_parent(sockets);
    dup2(parent, STDIN_FILENO);
    dup2(parent, STDOUT_FILENO);
    for (int i = 0; i <= MOST_CALLERS; i++)
        hang_up(&sockets[i]);
}

/* ---- The caller ---- */

/* mpiexec may be linked statically, and could then not load the site's name services itself. A host's name
 * has nothing that a shell would interpret. */
static int resolve(const char *name, socket_address addresses[MOST_ADDRESSES])
{
    char *command = format("getent ahosts %s", name), address[64], kind[16];
    FILE *lines = popen(command, "r");
    int count = 0;

    while (lines && count < MOST_ADDRESSES && fscanf(lines, "%63s %15s%*[^\n]", address, kind) == 2) {
        socket_address *next = memset(&addresses[count], 0, sizeof *next);
        next->any.sa_family = strchr(address, ':') ? AF_INET6 : AF_INET;
        void *place = strchr(address, ':') ? (void *)&next->six.sin6_addr : &next->four.sin_addr;
        count += strcmp(kind, "STREAM") == 0 && inet_pton(next->any.sa_family, address, place) == 1;
    }
    if (lines)
        pclose(lines);
    free(command);
    return count;
}

static void limit_waits(int connection, int seconds)
{
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){seconds}, sizeof(struct timeval));
    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){seconds}, sizeof(struct timeval));
}

static void queue_icmp_errors(int connection, int is_on)
{
    setsockopt(connection, IPPROTO_IP, IP_RECVERR, &is_on, sizeof is_on);
    setsockopt(connection, IPPROTO_IPV6, IPV6_RECVERR, &is_on, sizeof is_on);
}

/* 0, or why not. A port on which nobody listens yet answers with a reset, so a refusal by ICMP is a
 * firewall's. Later, such a message must not break the connection. */
static int dial(int connection, const socket_address *agent)
{
    queue_icmp_errors(connection, true);
    int reason = connect(connection, &agent->any, sizeof *agent) == 0 ? 0 : errno;
    if (reason == ECONNREFUSED && recvmsg(connection, &(struct msghdr){0}, MSG_ERRQUEUE) >= 0)
        reason = EACCES;
    queue_icmp_errors(connection, false);
    if (reason == ECONNRESET) /* another job's agent has just been called, and has closed the port */
        return ECONNREFUSED;
    return reason == EINPROGRESS ? ETIMEDOUT : reason;
}

/* An agent takes only one call, so a caller that has sent its proof waits however slow the agent is. */
static bool shake_hands(int connection, const socket_address *agent)
{
    uint64_t greeting[2], proof;

    if (!receive_words(connection, greeting, 2, MSG_WAITALL) || greeting[0] != AGENT_MARK)
        return false;
    const uint64_t challenges[] = {[CALLER] = dn_node_random(64), [AGENT] = greeting[1]};
    limit_waits(connection, 0);
    return send_words(connection, (uint64_t[]){challenges[CALLER], proof_of(CALLER, challenges, agent)}, 2) &&
           receive_words(connection, &proof, 1, MSG_WAITALL) && proof == proof_of(AGENT, challenges, agent);
}

/* The connection; or -1 with errno, which is ECONNREFUSED if the agent may yet come. */
static int try_address(socket_address *agent)
{
    int reason = ECONNREFUSED;

    for (int choice = 0; choice < PORTS_TO_TRY && reason == ECONNREFUSED; choice++) {
        int connection = socket(agent->any.sa_family, SOCK_STREAM, 0);
        if (connection < 0)
            return -1;
        set_port(agent, choice);
        limit_waits(connection, ANSWER_SECONDS);
        int failure = dial(connection, agent);
        if (failure)
            reason = failure;
        else if (shake_hands(connection, agent))
            return connection;
        close(connection);
    }
    errno = reason;
    return -1;
}

/* The launcher that runs this caller decides when it has tried for long enough. */
static int connect_to(const char *name)
{
    socket_address addresses[MOST_ADDRESSES];
    int count = resolve(name, addresses);

    if (count == 0)
        quit(STATUS_FAILED, "the name %s has no address", name);
    for (int pause = FIRST_PAUSE;; pause = dn_min(2 * pause, LAST_PAUSE)) {
        int hopeful = 0;
        for (int i = 0; i < count; i++) {
            int connection = try_address(&addresses[i]);
            if (connection >= 0)
                return connection;
            if (errno == ECONNREFUSED)
                addresses[hopeful++] = addresses[i];
        }
        count = hopeful;
        if (count == 0)
            quit(STATUS_FAILED, "cannot connect to %s: %s", name,
                 errno == EACCES ? "a firewall refuses the agent's port" : strerror(errno));
        usleep(pause);
    }
}

/* What cannot be written is dropped, so that the other direction can still finish. */
static void copy(int from, int to)
{
    char bytes[1 << 16];

    for (ssize_t size; (size = read(from, bytes, sizeof bytes)) > 0;)
        for (ssize_t done = 0, written = 1; done < size && written > 0; done += written)
            written = write(to, bytes + done, size - done);
}

static void *copy_input(void *connection)
{
    copy(STDIN_FILENO, *(int *)connection);
    shutdown(*(int *)connection, SHUT_WR);
    return NULL;
}

/* A scheduler warns a job by signalling all of its processes, and the ranks need their tunnels to act on
 * that. */
static void ignore_warnings(void)
{
    static const int signals[] = {SIGPIPE, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (size_t i = 0; i < dn_length_of(signals); i++)
        signal(signals[i], SIG_IGN);
}

void call_host(const char *tag, const char *name)
{
    derive_key(tag);
    int connection = connect_to(name);

    ignore_warnings();
    if (pthread_create(&(pthread_t){0}, NULL, copy_input, &connection) != 0)
        quit(STATUS_FAILED, "cannot start a thread");
    copy(connection, STDOUT_FILENO);
    _exit(0);
}
