/* ranks: 2 3 */
/* fabric: none */
/* As in a container, the kernel starts to refuse copies between processes. */
#include "forbid.h"
#include "pattern.h"

enum { BYTES = 17 << 20, ROUNDS = 2 };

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
    setenv("DUNLIN_SINGLE_COPY", "1", 1);
    start();
    pass_round_the_ring(1);
    forbid(SYS_process_vm_readv);
    pass_round_the_ring(2);
    return MPI_Finalize();
}
