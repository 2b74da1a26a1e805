#include "memory/single_copy.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <unistd.h>

static uint64_t own_proof;
static bool takes_part;

/* Valgrind would take what another process writes here for uninitialised, and report any padding that this
 * one writes there. */
static bool runs_under_valgrind(void)
{
    const char *preloaded = getenv("LD_PRELOAD");
    return preloaded && strstr(preloaded, "vgpreload_");
}

void dn_process_mark_set(dn_process_mark *mark, uint64_t proof)
{
    own_proof = proof;
    takes_part = !runs_under_valgrind();
    mark->proof_address = takes_part ? (uintptr_t)&own_proof : 0;
    mark->pid = getpid();
}

bool dn_process_mark_holds(const dn_process_mark *mark, uint64_t proof)
{
    uint64_t word = 0;
    dn_single_copy read = {.here = (char *)&word, .there = mark->proof_address, .size = sizeof word};
    return takes_part && read.there && dn_single_copy_run(mark, read) == 0 && word == proof;
}

void dn_single_copy_allow(void)
{
    prctl(PR_SET_PTRACER, getppid(), 0, 0, 0);
}

int dn_single_copy_run(const dn_process_mark *other, dn_single_copy copy)
{
    for (size_t done = 0; done < copy.size;) {
        struct iovec here = {copy.here + done, copy.size - done};
        struct iovec there = {(void *)(uintptr_t)(copy.there + done), copy.size - done};
        ssize_t moved =
            (copy.is_write ? process_vm_writev : process_vm_readv)(other->pid, &here, 1, &there, 1, 0);
        if (moved <= 0)
            return moved < 0 ? errno : EPERM; /* a seccomp filter can feign success */
        done += (size_t)moved;
    }
    return 0;
}
