/* transport/shm/direct.c: copies between the private memories of two processes, made by the kernel. */
#include <sys/prctl.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/copy.h"
#include "base/hash.h"
#include "base/settings.h"
#include "transport/shm/job.h"

typedef ssize_t system_copy(pid_t, const struct iovec *, unsigned long, const struct iovec *, unsigned long,
                            unsigned long);

static uint64_t proof;

void dn_direct_start(void)
{
    /* Under Yama, lets in the launcher's descendants, which are the other ranks. */
    if (dn_this_peer->job->size > 1)
        prctl(PR_SET_PTRACER, getppid(), 0, 0, 0);
    proof = dn_hash(dn_this_peer->name);
    dn_this_peer->nameplate->proof_address = (uintptr_t)&proof;
    dn_this_peer->nameplate->pid = getpid();
}

static bool copy_all(system_copy *copy, pid_t pid, void *local, uint64_t remote, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        struct iovec here = {(char *)local + done, bytes - done};
        struct iovec there = {(void *)(uintptr_t)(remote + done), bytes - done};
        ssize_t moved = copy(pid, &here, 1, &there, 1, 0);
        if (moved <= 0)
            return false;
        done += (size_t)moved;
    }
    return true;
}

/* In another PID namespace, the peer's number may be that of a stranger, whose memory must not be touched. */
static bool pid_is_peer(const dn_peer *peer)
{
    uint64_t word = 0;
    return copy_all(process_vm_readv, peer->nameplate->pid, &word, peer->nameplate->proof_address,
                    sizeof word) &&
           word == dn_hash(peer->name);
}

static bool copy_with(system_copy *copy, dn_peer *peer, void *local, uint64_t remote, size_t bytes)
{
    if (!dn_peer_may_be_reachable(peer))
        return false;
    bool copied =
        (peer->reachable || pid_is_peer(peer)) && copy_all(copy, peer->nameplate->pid, local, remote, bytes);
    atomic_store_explicit(&peer->reachable, copied ? 1 : -1, memory_order_relaxed);
    return copied;
}

bool dn_peer_may_be_reachable(const dn_peer *peer)
{
    return peer == dn_this_peer || (peer->reachable >= 0 && dn_setting_value(DN_SETTING_SINGLE_COPY));
}

bool dn_peer_read(dn_peer *peer, void *to, uint64_t from, size_t bytes)
{
    if (peer != dn_this_peer)
        return copy_with(process_vm_readv, peer, to, from, bytes);
    memmove(to, (void *)(uintptr_t)from, bytes);
    return true;
}

bool dn_peer_write(dn_peer *peer, uint64_t to, const void *from, size_t bytes)
{
    if (peer != dn_this_peer)
        return copy_with(process_vm_writev, peer, (void *)from, to, bytes);
    memmove((void *)(uintptr_t)to, from, bytes);
    return true;
}
