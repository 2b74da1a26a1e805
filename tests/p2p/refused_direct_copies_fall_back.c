/* ranks: 2 5 */
/* fabric: none */
/* The kernel refuses copies between processes: for some pages, in mid-message, and then for good, as in a
 * container. */
#include "forbid.h"
#include "pattern.h"
#include "single_copy.h"

#include <stdatomic.h>

enum { BYTES = 700001 };

static atomic_bool is_capricious;
static atomic_int refusals;

/* While it is capricious, a call fails, copies only a part, or copies all. The library calls these in place
 * of libc's. */
static ssize_t copy(long call, pid_t pid, struct iovec here, struct iovec there)
{
    static _Atomic uint64_t calls;
    random_state random = {calls++ * 64 + rank};
    int whim = is_capricious && here.iov_len > sizeof(uint64_t) ? random_between(&random, 0, 2) : 2;
    if (whim == 0) {
        refusals++;
        errno = EFAULT;
        return -1;
    }
    if (whim == 1)
        here.iov_len = there.iov_len = random_between(&random, 1, (int)here.iov_len);
    return syscall(call, pid, &here, 1L, &there, 1L, 0L);
}

#define IN_PLACE_OF(name)                                                                              \
    ssize_t name(pid_t pid, const struct iovec *lvec, unsigned long liovcnt, const struct iovec *rvec, \
                 unsigned long riovcnt, unsigned long flags)                                           \
    {                                                                                                  \
        CHECK(liovcnt == 1 && riovcnt == 1 && flags == 0);                                             \
        return copy(SYS_##name, pid, *lvec, *rvec);                                                    \
    }

IN_PLACE_OF(process_vm_readv)
IN_PLACE_OF(process_vm_writev)

/* Each message is alone, so that both of its sides copy. */
static void pass_round_the_ring(char *out, char *in)
{
    for (int time = 0; time < ENOUGH_FOR_A_TRIAL; time++) {
        fill(out, BYTES, time + rank);
        if (rank == 0)
            MPI_Send(out, BYTES, MPI_BYTE, next, 0, WORLD);
        MPI_Recv(in, BYTES, MPI_BYTE, previous, 0, WORLD, MPI_STATUS_IGNORE);
        if (rank != 0)
            MPI_Send(out, BYTES, MPI_BYTE, next, 0, WORLD);
        check_filled(in, BYTES, time + previous);
    }
}

int main(void)
{
    enum { PHASES = 5 };
    start();
    skip_unless_ranks_reach_each_other();
    char *out = new_guarded(BYTES + PHASES), *in = new_guarded(BYTES + PHASES);
    direct_bytes();

    /* Each phase has other addresses, and so a trial of its own. */
    is_capricious = true;
    pass_round_the_ring(out, in);
    pass_round_the_ring(out + 1, in + 1);
    is_capricious = false;
    int all_refusals;
    MPI_Allreduce(&(int){refusals}, &all_refusals, 1, MPI_INT, MPI_SUM, WORLD);
    CHECK(all_refusals > 0);
    direct_bytes();
    pass_round_the_ring(out + 2, in + 2);
    CHECK(direct_bytes() >= 4LL * size * BYTES);

    if (rank % 2 == 0)
        forbid(rank % 4 == 0 ? SYS_process_vm_writev : SYS_process_vm_readv);
    pass_round_the_ring(out + 3, in + 3);

    forbid(SYS_process_vm_readv);
    forbid(SYS_process_vm_writev);
    pass_round_the_ring(out + 4, in + 4);

    free_guarded(out, BYTES + PHASES);
    free_guarded(in, BYTES + PHASES);
    return MPI_Finalize();
}
