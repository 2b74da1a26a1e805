/* tunnels/call.c: both ends of a call. */
#include "tunnels/call.h"

#include "base/compiler.h"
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
    ANSWER_SECONDS = 5,    /* for connecting, which so survives two lost packets, and for each proof */
    WAITING_SECONDS = 600, /* after which an agent that nobody has called exits */
    FIRST_PAUSE = 2000,    /* microseconds between calls to an agent that is not there yet */
    LAST_PAUSE = 200000,
    MOST_ADDRESSES = 8
};

typedef union {
    struct sockaddr any;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
} socket_address;

typedef enum { CALLER, AGENT } role;

static uint64_t key[2];

/* ---- What both ends work out ---- */

static void derive_key(const char *tag)
{
    const char *secret = getenv(getenv(SECRET_VARIABLE) ? SECRET_VARIABLE : PBS_SECRET_VARIABLE);

    if (!secret)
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

static void limit_waits(int connection, int seconds)
{
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){seconds}, sizeof(struct timeval));
    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){seconds}, sizeof(struct timeval));
}

static bool send_word(int connection, uint64_t word)
{
    return send(connection, &word, sizeof word, MSG_NOSIGNAL) == sizeof word;
}

static bool receive_word(int connection, uint64_t *word)
{
    return recv(connection, word, sizeof *word, MSG_WAITALL) == sizeof *word;
}

static bool is_proved(int connection, uint64_t expected)
{
    uint64_t proof;
    return receive_word(connection, &proof) && proof == expected;
}

/* The agent speaks first, so that another service on its port is sent nothing; and proves itself last. */
static bool shake_hands(int connection, role own, const socket_address *agent)
{
    uint64_t challenges[2];

    setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    challenges[own] = dn_node_random(64);
    if (own == AGENT)
        return send_word(connection, challenges[AGENT]) && receive_word(connection, &challenges[CALLER]) &&
               is_proved(connection, proof_of(CALLER, challenges, agent)) &&
               send_word(connection, proof_of(AGENT, challenges, agent));
    return receive_word(connection, &challenges[AGENT]) && send_word(connection, challenges[CALLER]) &&
           send_word(connection, proof_of(CALLER, challenges, agent)) &&
           is_proved(connection, proof_of(AGENT, challenges, agent));
}

/* ---- The agent ---- */

static int open_listener(void)
{
    socket_address address = {.six.sin6_family = AF_INET6};
    int listener = socket(AF_INET6, SOCK_STREAM, 0);

    if (listener >= 0)
        setsockopt(listener, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    else
        listener = socket(address.any.sa_family = AF_INET, SOCK_STREAM, 0);
    for (int choice = 0; listener >= 0 && choice < PORTS_TO_TRY; choice++) {
        set_port(&address, choice);
        if (bind(listener, &address.any, sizeof address) == 0 && listen(listener, SOMAXCONN) == 0)
            return listener;
    }
    quit(STATUS_FAILED, "an agent cannot listen for its parent: %s", strerror(errno));
}

void call_await(const char *tag)
{
    derive_key(tag);
    int listener = open_listener();

    while (poll(&(struct pollfd){.fd = listener, .events = POLLIN}, 1, WAITING_SECONDS * 1000) != 0) {
        socket_address own = {0};
        int connection = accept(listener, NULL, NULL);
        if (connection < 0)
            continue;
        limit_waits(connection, ANSWER_SECONDS);
        bool is_parent = getsockname(connection, &own.any, &(socklen_t){sizeof own}) == 0 &&
                         shake_hands(connection, AGENT, &own);
        if (is_parent) {
            dup2(connection, STDIN_FILENO);
            dup2(connection, STDOUT_FILENO);
            close(listener);
        }
        close(connection);
        if (is_parent)
            return;
    }
    _exit(0);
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
        if (connect(connection, &agent->any, sizeof *agent) != 0)
            reason = errno == EINPROGRESS ? ETIMEDOUT : errno;
        else if (shake_hands(connection, CALLER, agent))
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
            quit(STATUS_FAILED, "cannot connect to %s: %s", name, strerror(errno));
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

    limit_waits(connection, 0);
    ignore_warnings();
    if (pthread_create(&(pthread_t){0}, NULL, copy_input, &connection) != 0)
        quit(STATUS_FAILED, "cannot start a thread");
    copy(connection, STDOUT_FILENO);
    _exit(0);
}
