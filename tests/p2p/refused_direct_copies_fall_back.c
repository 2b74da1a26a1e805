/* ranks: 2 3 5 */
/* fabric: none */
/* As in a container, the kernel starts to refuse copies between processes, which crowded ranks use. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "pattern.h"

enum { BYTES = 17 << 20, ROUNDS = 2 };

static void forbid(int call)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof rules / sizeof *rules, rules};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
        _exit(TEST_SKIPPED);
}

static void pass_round_the_ring(int seed)
{
    unsigned char *out = new_pattern(BYTES, seed), *in = malloc(BYTES);
    for (int round = 0; round < ROUNDS; round++) {
        memset(in, 0, BYTES);
        MPI_Sendrecv(out, BYTES, MPI_BYTE, next, 0, in, BYTES, MPI_BYTE, previous, 0, WORLD,
                     MPI_STATUS_IGNORE);
        CHECK(memcmp(in, out, BYTES) == 0);
    }
    free(out);
    free(in);
}

int main(void)
{
    start();
    pass_round_the_ring(1);
    forbid(SYS_process_vm_readv);
    pass_round_the_ring(2);
    return MPI_Finalize();
}
