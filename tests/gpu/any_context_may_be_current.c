/* ranks: 2 */
/* stand-in: nojit */
/* A buffer may belong to any context, whichever one is current, and MPI leaves the thread's stack as it was.
 */
#include "ring.h"

static CUcontext current(void)
{
    CUcontext context;
    CUDA(cuCtxGetCurrent(&context));
    return context;
}

static void pop(CUcontext expected)
{
    CUcontext popped;
    CUDA(cuCtxPopCurrent_v2(&popped));
    CHECK_EQUAL(popped, expected);
    CHECK_EQUAL(current(), NULL);
}

static void exercise_under(CUcontext made_current, CUcontext owner, memory_kind kind)
{
    static uint64_t round;
    if (made_current)
        CUDA(cuCtxPushCurrent_v2(made_current));
    ring_exercise(owner, kind, ++round, MPI_COMM_WORLD);
    CHECK_EQUAL(current(), made_current);
    if (made_current)
        pop(made_current);
}

static void cross_contexts(CUcontext from, CUcontext to, int size)
{
    guarded out = guarded_new_in(from, PLAIN_MEMORY, size, 0), in = guarded_new_in(to, PLAIN_MEMORY, size, 0);
    ring_shift(&out, &in, 1, MPI_COMM_WORLD);
    ring_sum(&out, &in, 2, MPI_COMM_WORLD);

    guarded_load(&out, 3);
    MPI_Reduce_local(out.expected, in.expected, size / 4, MPI_UNSIGNED, MPI_SUM);
    MPI_Reduce_local(out.data, in.data, size / 4, MPI_UNSIGNED, MPI_SUM);
    ring_check(&out, &in, "MPI_Reduce_local across contexts");

    guarded_load(&out, 4);
    fill_from_key(in.expected, size, 4);
    MPI_Sendrecv(out.data, size, MPI_BYTE, 0, 0, in.data, size, MPI_BYTE, 0, 0, MPI_COMM_SELF,
                 MPI_STATUS_IGNORE);
    ring_check(&out, &in, "a message to oneself across contexts");
    guarded_free(&out);
    guarded_free(&in);
}

int main(void)
{
    CUcontext primary = ring_start(), second;
    pop(primary);
    CUDA(cuCtxCreate_v2(&second, 0, 0));
    pop(second);

    for (memory_kind kind = 0; kind < DEVICE_KINDS; kind++)
        exercise_under(NULL, primary, kind);
    for (memory_kind kind = 0; kind < DEVICE_KINDS; kind++)
        exercise_under(second, second, kind);
    exercise_under(second, primary, PLAIN_MEMORY);
    exercise_under(primary, second, PLAIN_MEMORY);
    exercise_under(NULL, rank == 0 ? primary : second, PLAIN_MEMORY);
    cross_contexts(primary, second, 400);
    cross_contexts(second, primary, 600 * KIB);
    cross_contexts(primary, second, 600 * KIB);

    MPI_Finalize();
    CHECK_EQUAL(current(), NULL);
}
