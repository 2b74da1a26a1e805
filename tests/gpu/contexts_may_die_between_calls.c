/* ranks: 2 */
/* MPI's streams, events, kernels, pinned memory and mappings die with their context. It goes on after a reset
 * of the primary context, which keeps its address, and after another is destroyed. It also finalizes after
 * both. */
#include "ring.h"

static void exercise(CUcontext context)
{
    static uint64_t round;
    ring_exercise(context, PLAIN_MEMORY, ++round, MPI_COMM_WORLD);
    ring_exercise(context, MAPPED_MEMORY, ++round, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(void)
{
    CUcontext primary = ring_start(), other;
    exercise(primary);
    for (int turn = 0; turn < 2; turn++) {
        if (turn == 0 || rank == 0) {
            CUDA(cuDevicePrimaryCtxReset_v2(0));
            CUDA(cuDevicePrimaryCtxRetain(&primary, 0));
        }
        exercise(primary);
    }

    for (int turn = 0; turn < 2; turn++) {
        CUDA(cuCtxCreate_v2(&other, 0, 0));
        exercise(other);
        CUDA(cuCtxDestroy_v2(other));
    }
    exercise(primary);

    CUDA(cuDevicePrimaryCtxReset_v2(0));
    ring_exercise(NULL, HOST_MEMORY, 0, MPI_COMM_WORLD);
    return MPI_Finalize();
}
