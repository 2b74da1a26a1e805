#include "memory/single_copy.h"

#include <sys/prctl.h>
#include <sys/uio.h>
#include <unistd.h>

void dn_process_mark_set(dn_process_mark *mark, uint64_t proof)
{
    static uint64_t own_proof;
    own_proof = proof;
    mark->proof_address = (uintptr_t)&own_proof;
    mark->pid = getpid();
}

bool dn_process_mark_holds(const dn_process_mark *mark, uint64_t proof)
{
    uint64_t word = 0;
    return dn_single_copy(mark, &word, mark->proof_address, sizeof word) && word == proof;
}

void dn_single_copy_allow(void)
{
    prctl(PR_SET_PTRACER, getppid(), 0, 0, 0);
}

bool dn_single_copy(const dn_process_mark *source, void *to, uint64_t from, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        struct iovec here = {(char *)to + done, bytes - done};
        struct iovec there = {(void *)(uintptr_t)(from + done), bytes - done};
        ssize_t moved = process_vm_readv(source->pid, &here, 1, &there, 1, 0);
        if (moved <= 0)
            return false;
        done += (size_t)moved;
    }
    return true;
}
