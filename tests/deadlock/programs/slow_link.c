/* A right program on three machines, in which all ranks wait while a message from rank 1 to rank 2 is held
 * up. Waves run between rank 0 and the others, so they pass it by. The link is made slow by standing in for
 * the calls with which libfabric writes to its sockets. */
#include <errno.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "cases.h"

enum { MOST_DESCRIPTORS = 1024, HELD_SECONDS = 3 };

static bool is_learning = true, is_fast[MOST_DESCRIPTORS];
static double held_until;
static int refusals;

static bool is_held(int descriptor)
{
    is_fast[descriptor % MOST_DESCRIPTORS] |= is_learning;
    if (is_fast[descriptor % MOST_DESCRIPTORS] || MPI_Wtime() > held_until)
        return false;
    usleep(1000);
    refusals++;
    errno = EAGAIN;
    return true;
}

/* Under names of their own here, since the C library declares these with other parameter names. */
ssize_t held_sendmsg(int descriptor, const struct msghdr *message, int flags) __asm__("sendmsg");
ssize_t held_send(int descriptor, const void *bytes, size_t length, int flags) __asm__("send");

ssize_t held_sendmsg(int descriptor, const struct msghdr *message, int flags)
{
    return is_held(descriptor) ? -1 : syscall(SYS_sendmsg, descriptor, message, flags);
}

ssize_t held_send(int descriptor, const void *bytes, size_t length, int flags)
{
    return is_held(descriptor) ? -1 : syscall(SYS_sendto, descriptor, bytes, length, flags, NULL, 0);
}

static void greet(int one, int other)
{
    if (rank == one)
        MPI_Ssend(data, 1, MPI_INT, other, 0, WORLD);
    if (rank == other)
        receive(one, 0, WORLD);
}

static void pass_round(bool route_is_open)
{
    greet(1, 0);
    is_learning = false;
    if (route_is_open)
        greet(1, 2);
    if (rank == 1)
        held_until = MPI_Wtime() + HELD_SECONDS;
    greet(1, 2);
    greet(2, 0);
    CHECK(rank != 1 || refusals > 0);
}

static void open_route(void)
{
    pass_round(true);
}

static void new_route(void)
{
    pass_round(false);
}

int main(int count, char **arguments)
{
    CHECK(count > 1);
    return run_case((test_case[]){CASE(open_route, SINGLE), CASE(new_route, SINGLE), {0}}, arguments);
}
