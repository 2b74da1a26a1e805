/* boot/socket.c: abstract Unix sockets between the processes of one user. */
#include "boot/socket.h"

#include "base/descriptors.h"
#include "topology/node.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

typedef union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(dn_parcel){0}.descriptors)];
} control_space;

static socklen_t name_of(uint64_t address, struct sockaddr_un *name)
{
    *name = (struct sockaddr_un){.sun_family = AF_UNIX};
    int length = snprintf(name->sun_path + 1, sizeof name->sun_path - 1, "dunlin-%016" PRIx64, address);
    return offsetof(struct sockaddr_un, sun_path) + 1 + length;
}

static int give_up(int connection, int reason)
{
    close(connection);
    errno = reason;
    return -1;
}

static struct ucred credentials_of(int connection)
{
    struct ucred peer = {.pid = -1, .uid = -1};
    getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    return peer;
}

static int only_this_user(int connection)
{
    return credentials_of(connection).uid == geteuid() ? connection : give_up(connection, EACCES);
}

int dn_socket_listen(uint64_t *address)
{
    dn_descriptors_reserve_standard();
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0)
        return -1;
    struct sockaddr_un name;
    *address = dn_node_random(64);
    socklen_t length = name_of(*address, &name);
    if (bind(listener, (struct sockaddr *)&name, length) != 0 || listen(listener, SOMAXCONN) != 0)
        return give_up(listener, errno);
    return listener;
}

int dn_socket_accept(int listener)
{
    dn_descriptors_reserve_standard();
    int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    return connection < 0 ? -1 : only_this_user(connection);
}

int dn_socket_connect(uint64_t address)
{
    dn_descriptors_reserve_standard();
    int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connection < 0)
        return -1;
    struct sockaddr_un name;
    socklen_t length = name_of(address, &name);
    if (TEMP_FAILURE_RETRY(connect(connection, (struct sockaddr *)&name, length)) != 0)
        return give_up(connection, errno);
    return only_this_user(connection);
}

pid_t dn_socket_peer(int connection)
{
    return credentials_of(connection).pid;
}

bool dn_socket_send(int connection, const void *bytes, size_t size, const dn_parcel *parcel)
{
    struct iovec rest = {(void *)bytes, size};
    struct msghdr message = {.msg_iov = &rest, .msg_iovlen = 1};
    control_space control = {.bytes = {0}};

    if (parcel && parcel->count > 0) {
        size_t length = parcel->count * sizeof(int);
        control.header =
            (struct cmsghdr){.cmsg_len = CMSG_LEN(length), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(control.bytes + CMSG_LEN(0), parcel->descriptors, length);
        message.msg_control = &control;
        message.msg_controllen = CMSG_SPACE(length);
    }
    while (rest.iov_len > 0) {
        ssize_t sent = TEMP_FAILURE_RETRY(sendmsg(connection, &message, MSG_NOSIGNAL));
        if (sent < 0)
            return false;
        rest = (struct iovec){(char *)rest.iov_base + sent, rest.iov_len - sent};
        message.msg_controllen = 0;
    }
    return true;
}

ssize_t dn_socket_read(int connection, void *bytes, size_t room, int flags, dn_parcel *parcel)
{
    control_space control;
    struct msghdr message = {.msg_iov = &(struct iovec){bytes, room}, .msg_iovlen = 1};

    if (parcel) {
        message.msg_control = &control;
        message.msg_controllen = CMSG_LEN(sizeof parcel->descriptors - parcel->count * sizeof(int));
    }
    ssize_t received = TEMP_FAILURE_RETRY(recvmsg(connection, &message, flags | MSG_CMSG_CLOEXEC));
    if (received > 0 && parcel && CMSG_FIRSTHDR(&message) && control.header.cmsg_type == SCM_RIGHTS) {
        size_t length = control.header.cmsg_len - CMSG_LEN(0);
        memcpy(parcel->descriptors + parcel->count, control.bytes + CMSG_LEN(0), length);
        parcel->count += length / sizeof(int);
    }
    return received;
}

bool dn_socket_receive(int connection, void *bytes, size_t size, dn_parcel *parcel)
{
    for (size_t done = 0; done < size;) {
        ssize_t received = dn_socket_read(connection, (char *)bytes + done, size - done, 0, parcel);
        if (received == 0)
            errno = ECONNRESET;
        if (received <= 0)
            return false;
        done += received;
    }
    return true;
}

void dn_parcel_close(dn_parcel *parcel)
{
    while (parcel->count > 0)
        close(parcel->descriptors[--parcel->count]);
}
