/* A right program on three machines, in which all ranks wait while a message from rank 1 to rank 2 is held
 * up. Waves run between rank 0 and the others, so they pass it by. The link is made slow by standing in for
 * the calls with which libfabric writes to its sockets. */
#include <errno.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "cases.h"

enum { MOST_SOCKETS = 64, HELD_SECONDS = 3 };

/* The sockets that are written to while it learns stay fast. */
static enum { LEARNING, OPEN, HOLDING } stage;
static ino_t fast_sockets[MOST_SOCKETS];
static int fast_count;
static double held_since;

static bool is_held(int descriptor)
{
    struct stat facts;
    CHECK_EQUAL(fstat(descriptor, &facts), 0);
    for (int i = 0; i < fast_count; i++)
        if (fast_sockets[i] == facts.st_ino)
            return false;
    if (stage == LEARNING && fast_count < MOST_SOCKETS)
        fast_sockets[fast_count++] = facts.st_ino;
    if (stage == HOLDING && held_since == 0)
        held_since = MPI_Wtime();
    if (stage != HOLDING || MPI_Wtime() > held_since + HELD_SECONDS)
        return false;
    usleep(1000);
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
    stage = OPEN;
    greet(1, 0); /* rank 2 keeps away from rank 1 until that has learnt */
    greet(0, 2);
    if (route_is_open)
        greet(1, 2);
    if (rank == 1)
        stage = HOLDING;
    greet(1, 2);
    greet(2, 0);
    CHECK(rank != 1 || held_since > 0);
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
