/* transport/shm/direct.c: reading the private memory of another process, through the kernel. */
#include <sys/prctl.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/copy.h"
#include "base/hash.h"
#include "base/settings.h"
#include "transport/job.h"

static uint64_t proof;

void dn_direct_start(void)
{
    /* Under Yama, lets in the launcher's descendants, which are the other ranks. */
    if (dn_this_peer->job->places > 1)
        prctl(PR_SET_PTRACER, getppid(), 0, 0, 0);
    proof = dn_hash(dn_this_peer->name);
    dn_this_peer->control_block->proof_address = (uintptr_t)&proof;
    dn_this_peer->control_block->pid = getpid();
}

static bool read_all(pid_t pid, void *to, uint64_t from, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        struct iovec here = {(char *)to + done, bytes - done};
        struct iovec there = {(void *)(uintptr_t)(from + done), bytes - done};
        ssize_t moved = process_vm_readv(pid, &here, 1, &there, 1, 0);
        if (moved <= 0)
            return false;
        done += (size_t)moved;
    }
    return true;
}

/* In another PID namespace, the peer's number may be that of a stranger. */
static bool pid_is_peer(const dn_peer *peer)
{
    uint64_t word = 0;
    return read_all(peer->control_block->pid, &word, peer->control_block->proof_address, sizeof word) &&
           word == dn_hash(peer->name);
}

bool dn_peer_read(dn_peer *peer, void *to, uint64_t from, size_t bytes)
{
    if (peer == dn_this_peer) {
        memmove(to, (void *)(uintptr_t)from, bytes);
        return true;
    }
    if (!dn_peer_is_local(peer) || peer->reachable < 0 || !dn_setting_value(DN_SETTING_SINGLE_COPY))
        return false;
    bool copied =
        (peer->reachable || pid_is_peer(peer)) && read_all(peer->control_block->pid, to, from, bytes);
    atomic_store_explicit(&peer->reachable, copied ? 1 : -1, memory_order_relaxed);
    return copied;
}
