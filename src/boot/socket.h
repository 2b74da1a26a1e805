/* boot/socket.h: abstract Unix sockets between the processes of one user.
 *
 * Anybody can see and reach an abstract socket, so both connecting and accepting check the peer's user.
 * Every descriptor made here is close-on-exec, no call raises SIGPIPE, and a failure sets errno. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Descriptors that travel with a message. */
typedef struct {
    int count;
    int descriptors[3];
} dn_parcel;

/* Each returns a socket, or -1. A peer of another user gives EACCES. A listener does not block, so accepting
 * gives EAGAIN when nobody is there; the other sockets do block. An address is random and never 0. */
int dn_socket_listen(uint64_t *address);
int dn_socket_accept(int listener);
int dn_socket_connect(uint64_t address);

/* The process that made the other end, or -1. */
pid_t dn_socket_peer(int connection);

/* Sends all of the bytes. `parcel` may be NULL, here and below. */
bool dn_socket_send(int connection, const void *bytes, size_t size, const dn_parcel *parcel);

/* One read, with the flags of recv. Descriptors that arrive are added to `parcel`; those that it has no room
 * for are closed. */
ssize_t dn_socket_read(int connection, void *bytes, size_t room, int flags, dn_parcel *parcel);

/* Reads exactly `size` bytes. An early end gives ECONNRESET. */
bool dn_socket_receive(int connection, void *bytes, size_t size, dn_parcel *parcel);

void dn_parcel_close(dn_parcel *parcel);
