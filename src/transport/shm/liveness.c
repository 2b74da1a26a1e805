/* transport/shm/liveness.c: noticing that a local process has ended without a word. */
#include "transport/liveness.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "topology/node.h"

void dn_liveness_set_active(bool active)
{
    dn_control_block *own = dn_this_peer->control_block;
    struct stat space;
    if (!own->pid_space && stat("/proc/self/ns/pid", &space) == 0)
        own->pid_space = space.st_ino;
    own->is_active = active;
}

/* A process that its parent has not yet collected still takes signals. pidfd_open would tell, but valgrind
 * complains of every call of it. */
static bool has_ended(pid_t process)
{
    if (kill(process, 0) != 0 && errno == ESRCH)
        return true;
    char path[32], status[2048];
    snprintf(path, sizeof path, "/proc/%d/status", process);
    return dn_node_read(path, status, sizeof status) && strstr(status, "\nState:\tZ") &&
           strstr(status, "\nThreads:\t1\n");
}

dn_fate dn_peer_fate(const dn_peer *peer)
{
    const dn_control_block *theirs = peer->control_block;
    /* In another namespace, the peer's number means nothing here. */
    bool can_be_asked = theirs->pid_space && theirs->pid_space == dn_this_peer->control_block->pid_space;
    if (!dn_peer_has_exited(peer) && !(can_be_asked && has_ended(theirs->mark.pid)))
        return DN_LIVES;
    return theirs->was_given_up ? DN_LOST : theirs->is_active ? DN_DIED : DN_FINISHED;
}
