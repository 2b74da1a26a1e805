/* base/doorbell.c: sleeping and waking, by futex and by wake socket. */
#include "base/doorbell.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "base/descriptors.h"
#include "base/error.h"
#include "base/wait.h"

/* The kernel names a socket that is bound without a name: a zero byte and five hexadecimal digits. */
enum { NAME_SIZE = offsetof(struct sockaddr_un, sun_path) + 6, IS_A_NUMBER = 1 << 20 };

static atomic_int any_socket = -1; /* of this process, to send from */

static int new_socket(void)
{
    dn_descriptors_reserve_standard();
    return socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

int dn_wake_socket_open(dn_wake_socket *wake_socket)
{
    if (wake_socket->number)
        return MPI_SUCCESS;
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    int descriptor = new_socket();
    if (descriptor < 0 || bind(descriptor, (void *)&name, sizeof name.sun_family) != 0 ||
        getsockname(descriptor, (void *)&name, &(socklen_t){sizeof name}) != 0)
        return dn_error(MPI_ERR_OTHER, "cannot make a socket to sleep on: %s", strerror(errno));
    wake_socket->number = IS_A_NUMBER | (uint32_t)strtoul(name.sun_path + 1, NULL, 16);
    any_socket = wake_socket->descriptor = descriptor;
    return MPI_SUCCESS;
}

/* A socket that is full wakes its reader anyway. */
static void send_datagram(uint32_t number)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "%05x", number % IS_A_NUMBER);
    int kept = any_socket, sender = kept >= 0 ? kept : new_socket();
    sendto(sender, "", 1, MSG_NOSIGNAL, (void *)&name, NAME_SIZE);
    if (kept < 0)
        close(sender);
}

void dn_doorbell_wake(dn_doorbell *doorbell)
{
    /* Adding 1 both disarms the doorbell and counts the ring. Of several ringers, one succeeds. */
    uint32_t value = atomic_load(&doorbell->word);
    if (!(value & 1) || !atomic_compare_exchange_strong(&doorbell->word, &value, value + 1))
        return;
    /* The sleeper sets this and then reads the word, so at least one of the two sees the other. */
    uint32_t wake_socket = atomic_load(&doorbell->wake_socket);
    if (wake_socket)
        send_datagram(wake_socket);
    syscall(SYS_futex, &doorbell->word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

uint32_t dn_doorbell_arm_and_linger(dn_doorbell *doorbell)
{
    enum { LINGER_NANOSECONDS = 1000 }; /* several times as long as a line takes to cross between sockets */
    uint32_t armed = dn_doorbell_arm(doorbell);
    for (int64_t end = dn_now() + LINGER_NANOSECONDS; dn_now() < end;)
        dn_relax();
    return armed;
}

static struct timespec duration(int64_t nanoseconds)
{
    return (struct timespec){.tv_sec = nanoseconds / DN_SECOND, .tv_nsec = nanoseconds % DN_SECOND};
}

void dn_doorbell_sleep(dn_doorbell *doorbell, uint32_t armed, int64_t nanoseconds)
{
    struct timespec limit = duration(nanoseconds);
    syscall(SYS_futex, &doorbell->word, FUTEX_WAIT, armed, &limit, NULL, 0);
}

/* One thread polls for all, since a datagram wakes only whoever reads it. The others take over when it
 * leaves. */
void dn_doorbell_sleep_polling(dn_doorbell *doorbell, uint32_t armed, int64_t nanoseconds,
                               dn_wake_socket *wake_socket, struct pollfd *descriptors, int count)
{
    wake_socket->sleepers++;
    if (atomic_exchange(&doorbell->wake_socket, wake_socket->number)) {
        dn_doorbell_sleep(doorbell, armed, nanoseconds);
        wake_socket->sleepers--;
        return;
    }
    struct timespec limit = duration(nanoseconds);
    descriptors[0] = (struct pollfd){.fd = wake_socket->descriptor, .events = POLLIN};
    if (atomic_load(&doorbell->word) == armed)
        ppoll(descriptors, (nfds_t)count, &limit, NULL);
    if (descriptors[0].revents)
        recv(wake_socket->descriptor, &(char){0}, 1, 0);
    atomic_store(&doorbell->wake_socket, 0);
    if (--wake_socket->sleepers > 0)
        dn_doorbell_wake(doorbell);
}
