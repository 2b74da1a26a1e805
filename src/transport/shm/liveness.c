/* transport/shm/liveness.c: noticing that a near process has ended without a word. */
#include "transport/liveness.h"

#include <errno.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

void dn_liveness_set_active(bool active)
{
    dn_nameplate *own = dn_this_peer->nameplate;
    struct stat space;
    if (!own->pid_space && stat("/proc/self/ns/pid", &space) == 0)
        own->pid_space = space.st_ino;
    own->is_active = active;
}

/* Unlike a signal, a descriptor also tells of a process whose parent has not yet collected it. */
static bool has_ended(pid_t process)
{
    int descriptor = (int)syscall(SYS_pidfd_open, process, 0);
    if (descriptor < 0)
        return errno == ESRCH;
    bool ended = poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, 0) == 1;
    close(descriptor);
    return ended;
}

dn_fate dn_peer_fate(const dn_peer *peer)
{
    const dn_nameplate *theirs = peer->nameplate;
    /* In another namespace, the peer's number means nothing here. */
    bool can_be_asked = theirs->pid_space && theirs->pid_space == dn_this_peer->nameplate->pid_space;
    if (!dn_peer_has_exited(peer) && !(can_be_asked && has_ended(theirs->pid)))
        return DN_LIVES;
    return theirs->was_given_up ? DN_LOST : theirs->is_active ? DN_DIED : DN_FINISHED;
}
